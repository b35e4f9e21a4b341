package cloudformation

import (
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// arnForms holds, for the types whose physical id is a name that decides the ARN,
// the ARN's service and what comes before the name.
var arnForms = map[string]struct{ service, prefix string }{
	"AWS::S3::Bucket":        {"s3", ""},
	"AWS::SQS::Queue":        {"sqs", ""},
	"AWS::Lambda::Function":  {"lambda", "function:"},
	"AWS::DynamoDB::Table":   {"dynamodb", "table/"},
	"AWS::Logs::LogGroup":    {"logs", "log-group:"},
	"AWS::ECR::Repository":   {"ecr", "repository/"},
	"AWS::KMS::Key":          {"kms", "key/"},
	"AWS::Kinesis::Stream":   {"kinesis", "stream/"},
	"AWS::CloudWatch::Alarm": {"cloudwatch", "alarm:"},
}

// locate gives a record the account and region of its stack, and its ARN if that
// follows from the physical id.
func (s stack) locate(r *record) {
	r.Account, r.Region = s.account, s.region
	form, known := arnForms[r.Type]
	if arn.IsARN(r.ID) {
		r.ARN = r.ID
	} else if known && r.ID != "" {
		a := arn.ARN{Partition: s.partition, Service: form.service, Region: s.region, AccountID: s.account, Resource: form.prefix + r.ID}
		if form.service == "s3" {
			a.Region, a.AccountID = "", ""
		} else if strings.Contains(r.ID, "://") {
			a.Resource = path.Base(r.ID) // a queue's URL
		}
		r.ARN = a.String()
	}
}
