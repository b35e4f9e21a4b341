#!/usr/bin/env python3
"""Make this corpus's out-of-band changes (see expected.json). Usage: mutate.py ROOT_DIR

Run once, after `terraform apply`, against a local mock named by AWS_ENDPOINT_URL.
"""
import json
import os
import sys
from typing import Any
from urllib.parse import urlparse

import boto3
from botocore.client import BaseClient
from botocore.config import Config

ENDPOINT = os.environ.get("AWS_ENDPOINT_URL", "")
if urlparse(ENDPOINT).hostname not in ("127.0.0.1", "localhost", "::1"):
    sys.exit("AWS_ENDPOINT_URL must name a mock on loopback: these changes are harmful on real AWS")


def client(service: str, region: str = "eu-west-1") -> BaseClient:
    return boto3.client(service, endpoint_url=ENDPOINT, region_name=region,
                        config=Config(s3={"addressing_style": "path"}))


def load(root: str) -> dict[str, dict[str, Any]]:
    """Resource address -> attributes."""
    with open(os.path.join(root, "terraform.tfstate")) as f:
        state = json.load(f)
    out: dict[str, dict[str, Any]] = {}
    for r in state["resources"]:
        if r["mode"] != "managed":
            continue
        base = ".".join(filter(None, [r.get("module"), r["type"], r["name"]]))
        for i in r["instances"]:
            key = "[%s]" % json.dumps(i["index_key"]) if "index_key" in i else ""
            out[base + key] = i["attributes"]
    return out


S = load(sys.argv[1])
STRANGER = {"AWS": "arn:aws:iam::999999999999:root"}
ec2, iam, s3 = map(client, ["ec2", "iam", "s3"])


def policy(**statement: object) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def permission(first: int, last: int, cidr: str) -> list[dict[str, object]]:
    return [{"IpProtocol": "tcp", "FromPort": first, "ToPort": last, "IpRanges": [{"CidrIp": cidr}]}]


def firewall(name: str) -> str:
    return S[f'module.firewall["{name}"].aws_security_group.this']["id"]


def open_ports(name: str, first: int, last: int, cidr: str) -> None:
    ec2.authorize_security_group_ingress(GroupId=firewall(name), IpPermissions=permission(first, last, cidr))


def add_acl_entry(address: str, number: int, first: int, last: int, cidr: str) -> None:
    ec2.create_network_acl_entry(NetworkAclId=S[address]["id"], RuleNumber=number, Egress=False, Protocol="6",
                                 RuleAction="allow", CidrBlock=cidr, PortRange={"From": first, "To": last})


def open_cors(bucket: str) -> None:
    s3.put_bucket_cors(Bucket=bucket, CORSConfiguration={
        "CORSRules": [{"AllowedMethods": ["GET", "PUT"], "AllowedOrigins": ["*"]}]})


def ingress_mirrors_egress() -> None:
    open_ports("web", 8443, 8443, "0.0.0.0/0")


def range_beside_managed_port() -> None:
    open_ports("db", 0, 5432, "10.0.0.0/8")


def default_group_opened() -> None:
    ec2.authorize_security_group_ingress(GroupId=S["aws_default_security_group.core"]["id"],
                                         IpPermissions=permission(22, 22, "0.0.0.0/0"))


def egress_opened_in_other_region() -> None:
    client("ec2", "us-west-2").authorize_security_group_egress(
        GroupId=S["aws_security_group.standby"]["id"], IpPermissions=permission(25, 25, "0.0.0.0/0"))


def acl_entry_beside_separate_rules() -> None:
    add_acl_entry("aws_network_acl.data", 200, 1024, 65535, "172.20.0.0/16")


def acl_entry_beside_inline_rules() -> None:
    add_acl_entry("aws_network_acl.edge", 90, 22, 22, "0.0.0.0/0")


def route_in_default_table() -> None:
    ec2.create_route(RouteTableId=S["aws_default_route_table.core"]["id"], DestinationCidrBlock="0.0.0.0/0",
                     GatewayId=S["aws_internet_gateway.core"]["id"])


def inline_route_deleted() -> None:
    ec2.delete_route(RouteTableId=S["aws_route_table.edge"]["id"], DestinationCidrBlock="0.0.0.0/0")


def separate_route_retargeted() -> None:
    ec2.replace_route(RouteTableId=S["aws_route_table.data"]["id"], DestinationCidrBlock="10.99.0.0/16",
                      GatewayId=S["aws_internet_gateway.core"]["id"])


def tag_beside_separate_tag() -> None:
    ec2.create_tags(Resources=[S['aws_subnet.zone["c"]']["id"]], Tags=[{"Key": "Owner", "Value": "data"}])


def instance_stopped() -> None:
    ec2.stop_instances(InstanceIds=[S['aws_instance.node["build"]']["id"]])


def volume_grown() -> None:
    ec2.modify_volume(VolumeId=S['aws_ebs_volume.disk["spare"]']["id"], Size=200)


def spare_address_associated() -> None:
    ec2.associate_address(AllocationId=S['aws_eip.address["spare"]']["id"],
                          InstanceId=S['aws_instance.node["build"]']["id"])


def group_added_to_interface() -> None:
    interface = S["aws_network_interface.appliance"]["id"]
    groups = ec2.describe_network_interfaces(NetworkInterfaceIds=[interface])["NetworkInterfaces"][0]["Groups"]
    ec2.modify_network_interface_attribute(NetworkInterfaceId=interface,
                                           Groups=[g["GroupId"] for g in groups] + [firewall("db")])


def target_group_attached() -> None:
    client("autoscaling").attach_load_balancer_target_groups(
        AutoScalingGroupName="worker", TargetGroupARNs=[S['aws_lb_target_group.pool["green"]']["arn"]])


def listener_repointed() -> None:
    client("elbv2").modify_listener(ListenerArn=S["aws_lb_listener.http"]["arn"], DefaultActions=[
        {"Type": "forward", "TargetGroupArn": S['aws_lb_target_group.pool["green"]']["arn"]}])


def policy_attached_to_unmanaged_user() -> None:
    iam.create_user(UserName="stranger")
    iam.attach_user_policy(UserName="stranger", PolicyArn=S['module.team["ops"].aws_iam_policy.this']["arn"])


def user_joined_group() -> None:
    iam.add_user_to_group(GroupName="audit", UserName="ci")


def user_policy_widened() -> None:
    iam.put_user_policy(UserName="ci", PolicyName="read-logs", PolicyDocument=policy(Action="*", Resource="*"))


def inline_policy_beside_inline_block() -> None:
    iam.put_role_policy(RoleName="legacy", PolicyName="extra", PolicyDocument=policy(Action="iam:*", Resource="*"))


def trust_widened() -> None:
    iam.update_assume_role_policy(RoleName="function",
                                  PolicyDocument=policy(Action="sts:AssumeRole", Principal={"AWS": "*"}))


def default_topic_policy_replaced() -> None:
    arn = S['aws_sns_topic.topic["builds"]']["arn"]
    client("sns").set_topic_attributes(TopicArn=arn, AttributeName="Policy",
                                       AttributeValue=policy(Action="sns:Subscribe", Principal="*", Resource=arn))


def secret_shared() -> None:
    client("secretsmanager").put_resource_policy(SecretId="webhook", ResourcePolicy=policy(
        Action="secretsmanager:GetSecretValue", Principal=STRANGER, Resource="*"))


def secret_value_replaced() -> None:
    client("secretsmanager").put_secret_value(SecretId="database", SecretString="CANARY-SECRET-replaced")


def default_key_policy_replaced() -> None:
    client("kms").put_key_policy(KeyId=S['aws_kms_key.key["backups"]']["id"], PolicyName="default",
                                 Policy=policy(Action="kms:*", Principal="*", Resource="*"))


def image_tags_made_mutable() -> None:
    client("ecr").put_image_tag_mutability(repositoryName="app", imageTagMutability="MUTABLE")


def function_variable_changed() -> None:
    client("lambda").update_function_configuration(FunctionName="hook", Environment={
        "Variables": {"API_TOKEN": "CANARY-SECRET-new-token", "STAGE": "prod"}})


def record_repointed() -> None:
    client("route53").change_resource_record_sets(HostedZoneId=S["aws_route53_zone.main"]["id"], ChangeBatch={
        "Changes": [{"Action": "UPSERT", "ResourceRecordSet": {
            "Name": "www.platform.example", "Type": "A", "TTL": 300,
            "ResourceRecords": [{"Value": "192.0.2.10"}, {"Value": "203.0.113.66"}]}}]})


def cors_widened() -> None:
    open_cors("platform-site")


def cors_added_without_owner() -> None:
    open_cors("platform-logs")


def bucket_acl_made_public() -> None:
    s3.put_bucket_acl(Bucket="platform-uploads", ACL="public-read")


def cluster_deleted() -> None:
    client("ecs").delete_cluster(cluster="main")


def policy_rewritten() -> None:
    iam.create_policy_version(PolicyArn=S["aws_iam_policy.shared"]["arn"], SetAsDefault=True, PolicyDocument=json.dumps({
        "Version": "2012-10-17", "Statement": [
            {"Effect": "Allow", "Action": "logs:FilterLogEvents", "Resource": ["*"]},
            {"Effect": "Allow", "Action": "logs:getlogevents", "Resource": "*"}]}))


def key_policy_rewritten() -> None:
    client("kms").put_key_policy(KeyId=S['aws_kms_key.key["signing"]']["id"], PolicyName="default", Policy=policy(
        Sid="Renamed", Action=["kms:*"], Principal={"AWS": ["123456789012"]}, Resource=["*"]))


def group_scaled() -> None:
    client("autoscaling").set_desired_capacity(AutoScalingGroupName="worker", DesiredCapacity=1)


def controller_added_rule() -> None:
    ec2.authorize_security_group_ingress(GroupId=firewall("batch"), IpPermissions=[{
        "IpProtocol": "tcp", "FromPort": 8080, "ToPort": 8080, "UserIdGroupPairs": [
            {"GroupId": firewall("web"), "Description": "elbv2.k8s.aws/targetGroupBinding=shared"}]}])


def object_uploaded() -> None:
    s3.put_object(Bucket="platform-uploads", Key="report.csv", Body=b"a,b")


if __name__ == "__main__":
    with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "expected.json")) as f:
        labels = json.load(f)
    for name in [mutation["name"] for mutation in labels["mutations"]] + labels["harmless"]:
        globals()[name]()
        print("mutated:", name)
