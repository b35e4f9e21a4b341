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


def client(service: str) -> BaseClient:
    return boto3.client(service, endpoint_url=ENDPOINT, region_name="us-east-1",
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
ALLOW_ALL = json.dumps({"Version": "2012-10-17",
                        "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]})
ec2, iam, s3, sqs, ssm = map(client, ["ec2", "iam", "s3", "sqs", "ssm"])


def open_port(address: str, port: int) -> None:
    ec2.authorize_security_group_ingress(GroupId=S[address]["id"], IpPermissions=[
        {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}])


def rogue_ingress_inline() -> None:
    open_port("aws_security_group.alb", 22)


def rogue_ingress_separate_rules() -> None:
    # Same port as a managed rule, so only the source tells them apart.
    open_port("aws_security_group.app", 8080)


def rogue_ingress_under_ignore_all() -> None:
    open_port("aws_security_group.bastion", 3389)


def separate_rule_deleted() -> None:
    r = S['aws_vpc_security_group_ingress_rule.cache["sentinel"]']
    ec2.revoke_security_group_ingress(GroupId=r["security_group_id"], SecurityGroupRuleIds=[r["id"]])


def admin_policy_attached() -> None:
    arn = iam.create_policy(PolicyName="AdministratorAccess", PolicyDocument=ALLOW_ALL)["Policy"]["Arn"]
    iam.attach_role_policy(RoleName=S['aws_iam_role.service["api"]']["name"], PolicyArn=arn)


def rogue_inline_policy() -> None:
    iam.put_role_policy(RoleName=S['aws_iam_role.service["worker"]']["name"],
                        PolicyName="debug", PolicyDocument=ALLOW_ALL)


def managed_policy_widened() -> None:
    iam.create_policy_version(PolicyArn=S["aws_iam_policy.read_assets"]["arn"], SetAsDefault=True,
                              PolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [
                                  {"Effect": "Allow", "Action": ["s3:*"], "Resource": ["*"]}]}))


def description_emptied() -> None:
    iam.update_role_description(RoleName=S["aws_iam_role.deploy"]["name"], Description="")


def rogue_route() -> None:
    ec2.create_route(RouteTableId=S["aws_route_table.private"]["id"], DestinationCidrBlock="0.0.0.0/0",
                     GatewayId=S["aws_internet_gateway.main"]["id"])


def public_access_block_off() -> None:
    s3.put_public_access_block(
        Bucket=S['aws_s3_bucket_public_access_block.this["assets"]']["bucket"],
        PublicAccessBlockConfiguration=dict.fromkeys(
            ["BlockPublicAcls", "IgnorePublicAcls", "BlockPublicPolicy", "RestrictPublicBuckets"], False))


def bucket_made_public() -> None:
    # This bucket has no aws_s3_bucket_policy, so nothing in the configuration owns the policy.
    b = S['aws_s3_bucket.this["assets"]']
    s3.put_bucket_policy(Bucket=b["bucket"], Policy=json.dumps({"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": b["arn"] + "/*"}]}))


def versioning_suspended() -> None:
    s3.put_bucket_versioning(Bucket=S['aws_s3_bucket_versioning.this["backups"]']["bucket"],
                             VersioningConfiguration={"Status": "Suspended"})


def queue_policy_widened() -> None:
    q = S["module.orders.aws_sqs_queue.this"]
    sqs.set_queue_attributes(QueueUrl=q["id"], Attributes={"Policy": json.dumps({
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sqs:*", "Resource": q["arn"]}]})})


def tag_added() -> None:
    ec2.create_tags(Resources=[S["aws_internet_gateway.main"]["id"]], Tags=[{"Key": "Owner", "Value": "sam"}])


def tag_added_under_ignore_changes() -> None:
    ec2.create_tags(Resources=[S['aws_subnet.private["a"]']["id"]],
                    Tags=[{"Key": "kubernetes.io/role/internal-elb", "Value": "1"}])


def retention_removed() -> None:
    client("logs").delete_retention_policy(logGroupName=S['aws_cloudwatch_log_group.this["audit"]']["name"])


def secret_rotated() -> None:
    ssm.put_parameter(Name=S["aws_ssm_parameter.db_password"]["name"], Type="SecureString", Overwrite=True,
                      Value="CANARY-SECRET-open-rotated")


def secret_in_unflagged_attribute() -> None:
    ssm.put_parameter(Name=S["aws_ssm_parameter.db_url"]["name"], Type="String", Overwrite=True,
                      Value="postgres://shop:CANARY-SECRET-open-unflagged@db.internal:5432/shop")


def key_rotation_disabled() -> None:
    client("kms").disable_key_rotation(KeyId=S["aws_kms_key.data"]["key_id"])


def table_deleted() -> None:
    client("dynamodb").delete_table(TableName=S["aws_dynamodb_table.carts"]["name"])


if __name__ == "__main__":
    with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "expected.json")) as f:
        for mutation in json.load(f)["mutations"]:
            globals()[mutation["name"]]()
            print("mutated:", mutation["name"])
