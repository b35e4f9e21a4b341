package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
	"github.com/cenkalti/backoff/v5"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/awsname"
)

// The SDK's EC2 client is by far its largest, and every program that scans would
// have to compile it. So these few reads use only the SDK's signer.

type ec2Page struct {
	NextToken string `xml:"nextToken"`
	ErrorCode string `xml:"Errors>Error>Code"`
	// Each action has its own name for the set.
	Sets []struct {
		Items []ec2Item `xml:"item"`
	} `xml:",any"`
}

func describe(ctx context.Context, cfg aws.Config, action string) (items []ec2Item, err error) {
	form := url.Values{"Action": {action}, "Version": {"2016-11-15"}}
	if action != "DescribeAddresses" { // which has no pages
		form.Set("MaxResults", "100")
	}
	for {
		page, err := backoff.Retry(ctx, func() (ec2Page, error) { return post(ctx, cfg, form) }, backoff.WithMaxTries(3))
		if err != nil {
			return nil, err
		}
		for _, set := range page.Sets {
			items = append(items, set.Items...)
		}
		if page.NextToken == "" {
			return items, nil
		}
		form.Set("NextToken", page.NextToken)
	}
}

func post(ctx context.Context, cfg aws.Config, form url.Values) (page ec2Page, err error) {
	endpoint := "https://ec2." + cfg.Region + ".amazonaws.com"
	if awsname.Partition(cfg.Region) == "aws-cn" {
		endpoint += ".cn"
	}
	body := form.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, cmp.Or(aws.ToString(cfg.BaseEndpoint), endpoint), strings.NewReader(body))
	if err != nil || cfg.Credentials == nil {
		return page, backoff.Permanent(drift.Errorf(drift.ErrConfiguration, "the AWS configuration has no credentials or no valid endpoint"))
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	credentials, err := cfg.Credentials.Retrieve(ctx)
	if sum := sha256.Sum256([]byte(body)); err == nil {
		err = v4.NewSigner().SignHTTP(ctx, credentials, req, hex.EncodeToString(sum[:]), "ec2", cfg.Region, time.Now())
	}
	if err != nil {
		return page, backoff.Permanent(err)
	}
	unanswered := drift.Errorf(drift.ErrNetwork, "ec2:%s got no usable answer", form.Get("Action"))
	resp, err := cmp.Or[aws.HTTPClient](cfg.HTTPClient, http.DefaultClient).Do(req)
	if err != nil {
		return page, unanswered
	}
	defer resp.Body.Close()
	switch err := xml.NewDecoder(resp.Body).Decode(&page); {
	case err == nil && resp.StatusCode == http.StatusOK:
		return page, nil
	case page.ErrorCode == "":
		return page, unanswered
	case resp.StatusCode < http.StatusInternalServerError: // throttling is a 503
		return page, backoff.Permanent(&smithy.GenericAPIError{Code: page.ErrorCode})
	}
	return page, &smithy.GenericAPIError{Code: page.ErrorCode}
}
