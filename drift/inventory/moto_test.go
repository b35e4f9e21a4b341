package inventory_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/google/go-cmp/cmp"

	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/drift/inventory"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// populate prints a line for each of EC2's resources: who made it, and its kind and id.
const populate = `
import boto3
ec2 = boto3.client("ec2")
vpc: str = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
subnet: str = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]
made: list[str] = [
    vpc, subnet,
    ec2.create_security_group(GroupName="stray", Description="d", VpcId=vpc)["GroupId"],
    ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"],
    ec2.create_network_acl(VpcId=vpc)["NetworkAcl"]["NetworkAclId"],
    ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"],
    ec2.create_volume(AvailabilityZone="us-east-1a", Size=1)["VolumeId"],
    ec2.create_network_interface(SubnetId=subnet)["NetworkInterface"]["NetworkInterfaceId"],
]
ec2.create_tags(Resources=[made[2]], Tags=[{"Key": "a", "Value": "b"}])
ec2.run_instances(ImageId="ami-12c6146b", MinCount=1, MaxCount=1, SubnetId=subnet,
    BlockDeviceMappings=[{"DeviceName": "/dev/sda1", "Ebs": {"VolumeSize": 8, "Encrypted": True}}])  # makes a key of AWS's
for kind in "vpc subnet security-group route-table network-acl internet-gateway volume network-interface".split():
    name: str = kind.title().replace("-", "")
    for item in getattr(ec2, "describe_" + kind.replace("-", "_") + "s")()[name + "s"]:
        own: str = item[name.replace("Security", "") + "Id"]
        if kind != "volume" or not item["Attachments"]:  # moto never says that one goes with its instance
            print("user" if own in made else "aws", f"ec2:{kind}/{own}")
for queue in "jobs", "forgotten":
    boto3.client("sqs").create_queue(QueueName=queue, tags={"a": "b"})
`

func TestAgainstMoto(t *testing.T) {
	t.Parallel()
	endpoint, env := testenv.Moto(t), testenv.Env(t)
	sandbox.SendAWSTo(env, endpoint)
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, sandbox.Python), "-I", "-c", populate)
	cmd.Env = sandbox.Environ(env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var all, made []string
	for line := range strings.Lines(string(out)) {
		if maker, short, _ := strings.Cut(strings.TrimSpace(line), " "); maker == "user" {
			all, made = append(all, short), append(made, short)
		} else if maker == "aws" {
			all = append(all, short)
		}
	}
	slices.Sort(made)
	config := awsaccount.Caller(aws.Config{BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", "")})
	rep := reportOf(root(record("aws_sqs_queue", "jobs", arnOf("sqs:jobs"))))

	_, got, gaps := add(t, rep, config, nil)
	group := slices.IndexFunc(made, func(short string) bool { return strings.Contains(short, "security-group") })
	if diff := cmp.Diff([]string{made[group], "sqs:forgotten"}, got); diff != "" || gaps != "" {
		t.Errorf("by tags: %s%s", diff, gaps)
	}
	_, got, gaps = add(t, rep, config, &inventory.Options{Source: list(all)})
	if diff := cmp.Diff(made, got); diff != "" || gaps != "" || len(all) < 2*len(made) {
		t.Errorf("of %d of EC2's: %s%s", len(all), diff, gaps)
	}
}
