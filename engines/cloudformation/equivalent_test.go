package cloudformation_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation/cfntest"
)

// A respelling sets a property to the same value in other words, or to another value.
type respelling struct{ kind, declared, path, same, other string }

// statusAfter removes the property if the value is empty.
func (tc respelling) statusAfter(t *testing.T, kind, value string) drift.Resource {
	c := newCloud(t, nil)
	st := c.add("app", cfntest.Resource{LogicalID: "R", Type: kind, Properties: tc.declared})
	if value == "" {
		st.RemoveProperty("R", tc.path)
	} else {
		st.SetProperty("R", tc.path, value)
	}
	rep := c.scan()
	if rep.Failed() {
		t.Errorf("the scan failed:\n%s", text(t, rep))
	}
	return rep.Results[0].Resources[0]
}

func TestRespellings(t *testing.T) {
	const key = `"arn:aws:kms:us-east-1:%s:key/1234abcd"`
	policy := func(principal string) string {
		return fmt.Sprintf("%q", `{"Statement": [{"Principal": {"AWS": ["`+principal+`"]}}]}`)
	}
	each(t, map[string]respelling{
		"account": {
			"AWS::Logs::ResourcePolicy", `{"PolicyDocument": ` + policy("111122223333") + `}`, "/PolicyDocument",
			policy("arn:aws:iam::111122223333:root"), policy("arn:aws:iam::999922223333:root"),
		},
		"empty list": {"AWS::ECS::Service", `{"PlacementConstraints": []}`, "/PlacementConstraints", "", `[{"Type": "memberOf"}]`},
		"identifier": {"AWS::DMS::Endpoint", `{"EndpointIdentifier": "MyDb"}`, "/EndpointIdentifier", `"mydb"`, `"mydb2"`},
		"gzip":       {"AWS::DMS::Endpoint", `{"S3Settings": {"CompressionType": "GZIP"}}`, "/S3Settings/CompressionType", `"gzip"`, `"none"`},
		"key":        {"AWS::DMS::Endpoint", `{"KmsKeyId": "1234abcd"}`, "/KmsKeyId", fmt.Sprintf(key, "123456789012"), fmt.Sprintf(key, "999956789012")},
		"oracle":     {"AWS::RDS::DBInstance", `{"Engine": "oracle-ee", "DBName": "shop"}`, "/DBName", `"SHOP"`, `"SHOP2"`},
		"batch":      {"AWS::Batch::ComputeEnvironment", `{"Type": "managed"}`, "/Type", `"MANAGED"`, `"UNMANAGED"`},
		"protocol":   {"AWS::EC2::SecurityGroup", `{"SecurityGroupIngress": [{"IpProtocol": 6}]}`, "/SecurityGroupIngress/0/IpProtocol", `"tcp"`, `"udp"`},
		"one item": {
			"AWS::AutoScaling::AutoScalingGroup", `{"NotificationConfigurations": [{"NotificationTypes": ["x"]}]}`,
			"/NotificationConfigurations/0/NotificationTypes", `"x"`, `["x", "y"]`,
		},
		"line ends": {"AWS::CloudFront::PublicKey", `{"PublicKeyConfig": {"EncodedKey": "a\r\nb\r\n"}}`, "/PublicKeyConfig/EncodedKey", `"a\nb"`, `"a\nB"`},
	}, func(t *testing.T, tc respelling) {
		if r := tc.statusAfter(t, tc.kind, tc.same); r.Status != drift.InSync || len(r.Suppressed) != 1 || r.Suppressed[0].Why == "" || !r.Remedy.IsZero() {
			t.Errorf("the same value: %+v", r)
		}
		if r := tc.statusAfter(t, tc.kind, tc.other); r.Status != drift.Modified {
			t.Errorf("another value: %+v", r)
		}
		if r := tc.statusAfter(t, "AWS::Other::Type", tc.same); r.Status != drift.Modified {
			t.Errorf("another type: %+v", r)
		}
	})
}

func TestRespellingsElsewhereAreDrift(t *testing.T) {
	each(t, map[string]respelling{
		"postgres":     {kind: "AWS::RDS::DBInstance", declared: `{"Engine": "postgres", "DBName": "shop"}`, path: "/DBName", other: `"SHOP"`},
		"another path": {kind: "AWS::DMS::Endpoint", declared: `{"Username": "Ann"}`, path: "/Username", other: `"ann"`},
	}, func(t *testing.T, tc respelling) {
		if r := tc.statusAfter(t, tc.kind, tc.other); r.Status != drift.Modified {
			t.Errorf("%+v", r)
		}
	})
}

func TestARemovedAndAnAddedRuleCancelOnlyIfEqual(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := newCloud(t, nil)
		port, now := rapid.IntRange(21, 22).Draw(t, "port"), rapid.SampledFrom([]string{"tcp", "udp"}).Draw(t, "protocol")
		list := rapid.SampledFrom([]string{"Ingress", "Egress"}).Draw(t, "list")
		c.add("app", group("G")).ForceRow("G", cfntest.Row{Status: "MODIFIED", Differences: []cfntest.Difference{
			{Path: "/SecurityGroupIngress/0", Type: "REMOVE", Expected: `{"IpProtocol":"6","FromPort":22}`, Actual: "null"},
			{Path: "/SecurityGroup" + list + "/1", Type: "ADD", Expected: "null", Actual: fmt.Sprintf(`{"IpProtocol":%q,"FromPort":%d}`, now, port)},
		}})
		if got, want := c.scan().Status() == drift.VerdictInSync, port == 22 && now == "tcp" && list == "Ingress"; got != want {
			t.Errorf("in sync: got %t, want %t", got, want)
		}
	})
}
