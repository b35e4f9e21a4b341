package inventory

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/internal/awsfailure"
)

// No ARN or tag tells a default VPC, a VPC's own security group or an instance's
// root volume from one that somebody made. Only EC2 does.

// An ec2Item has the fields that matter here, of any of EC2's descriptions.
type ec2Item struct {
	VPC         string `xml:"vpcId"`
	Subnet      string `xml:"subnetId"`
	Group       string `xml:"groupId"`
	RouteTable  string `xml:"routeTableId"`
	ACL         string `xml:"networkAclId"`
	Gateway     string `xml:"internetGatewayId"`
	DHCPOptions string `xml:"dhcpOptionsId"`
	Interface   string `xml:"networkInterfaceId"`
	Volume      string `xml:"volumeId"`
	Allocation  string `xml:"allocationId"`

	IsDefaultVPC      bool     `xml:"isDefault"`
	IsDefaultSubnet   bool     `xml:"defaultForAz"`
	IsDefaultACL      bool     `xml:"default"`
	GroupName         string   `xml:"groupName"`
	IsMain            []bool   `xml:"associationSet>item>main"`
	AttachedVPCs      []string `xml:"attachmentSet>item>vpcId"`
	GoesWithInstances []bool   `xml:"attachmentSet>item>deleteOnTermination"`
	GoesWithInstance  bool     `xml:"attachment>deleteOnTermination"`
	DeviceIndex       string   `xml:"attachment>deviceIndex"`
	RequesterManaged  bool     `xml:"requesterManaged"`
	InterfaceType     string   `xml:"interfaceType"`
	PublicIP          string   `xml:"publicIp"`
	ServiceManaged    string   `xml:"serviceManaged"`
}

// An ec2Check gives the id of a described resource, and whether it is not to be listed.
type ec2Check struct {
	action string
	judge  func(i ec2Item, c *ec2Checker) (id string, drop bool)
}

// ec2Checks is by the kind in the ARN.
var ec2Checks = map[string]ec2Check{
	"vpc":            {"DescribeVpcs", func(i ec2Item, _ *ec2Checker) (string, bool) { return i.VPC, i.IsDefaultVPC }},
	"dhcp-options":   {"DescribeVpcs", func(i ec2Item, _ *ec2Checker) (string, bool) { return i.DHCPOptions, i.IsDefaultVPC }},
	"subnet":         {"DescribeSubnets", func(i ec2Item, _ *ec2Checker) (string, bool) { return i.Subnet, i.IsDefaultSubnet }},
	"security-group": {"DescribeSecurityGroups", func(i ec2Item, _ *ec2Checker) (string, bool) { return i.Group, i.GroupName == "default" }},
	"network-acl":    {"DescribeNetworkAcls", func(i ec2Item, _ *ec2Checker) (string, bool) { return i.ACL, i.IsDefaultACL }},
	"route-table": {"DescribeRouteTables", func(i ec2Item, _ *ec2Checker) (string, bool) {
		return i.RouteTable, slices.Contains(i.IsMain, true)
	}},
	"internet-gateway": {"DescribeInternetGateways", func(i ec2Item, c *ec2Checker) (string, bool) {
		return i.Gateway, slices.ContainsFunc(c.vpcs, func(v ec2Item) bool { return v.IsDefaultVPC && slices.Contains(i.AttachedVPCs, v.VPC) })
	}},
	"volume": {"DescribeVolumes", func(i ec2Item, _ *ec2Checker) (string, bool) {
		return i.Volume, slices.Contains(i.GoesWithInstances, true)
	}},
	"network-interface": {"DescribeNetworkInterfaces", func(i ec2Item, _ *ec2Checker) (string, bool) {
		return i.Interface, i.DeviceIndex == "0" || i.GoesWithInstance || i.RequesterManaged || !slices.Contains([]string{"", "interface", "efa"}, i.InterfaceType)
	}},
	// CloudFormation knows an address by its IP, which the ARN does not have.
	"elastic-ip": {"DescribeAddresses", func(i ec2Item, c *ec2Checker) (string, bool) {
		return i.Allocation, i.ServiceManaged != "" || c.managesIP(i.PublicIP)
	}},
}

type ec2Checker struct {
	vpcs      []ec2Item
	managesIP func(string) bool
}

// ec2Defaults returns the ids, among the resources of one kind, that are not to be listed.
func (e *estate) ec2Defaults(ctx context.Context, cfg aws.Config, kind string) (map[string]bool, error) {
	c := &ec2Checker{managesIP: func(ip string) bool { return len(e.byID[ip]) > 0 }}
	action := ec2Checks[kind].action
	items, err := describe(ctx, cfg, action)
	if err == nil && kind == "internet-gateway" {
		action = "DescribeVpcs"
		c.vpcs, err = describe(ctx, cfg, action)
	}
	if err != nil {
		return nil, awsfailure.Explain(err, "ec2:"+action)
	}
	ids := map[string]bool{}
	for _, item := range items {
		if id, drop := ec2Checks[kind].judge(item, c); drop {
			ids[id] = true
		}
	}
	return ids, nil
}
