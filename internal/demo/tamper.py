"""Makes the changes that somebody might make in the AWS console."""

import sys

import boto3


def main(security_group: str) -> None:
    boto3.client("ec2").authorize_security_group_ingress(
        GroupId=security_group, IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    boto3.client("logs").delete_log_group(logGroupName="/shop/audit")
    boto3.client("ssm").put_parameter(
        Name="/shop/db/password", Type="SecureString", Value="demo-secret-as-changed", Overwrite=True
    )


main(sys.argv[1])
