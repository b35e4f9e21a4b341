terraform {
  required_version = ">= 1.5"
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 6.0" }
  }
}

# Meant for a local mock: the endpoint comes from AWS_ENDPOINT_URL.
provider "aws" {
  region                  = "eu-west-1"
  s3_use_path_style       = true
  skip_metadata_api_check = true
}

data "aws_caller_identity" "this" {}

locals {
  root      = "arn:aws:iam::${data.aws_caller_identity.this.account_id}:root"
  read_logs = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["logs:GetLogEvents", "logs:FilterLogEvents"], Resource = "*" }] })
}
