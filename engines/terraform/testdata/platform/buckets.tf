# A provider that knows its account puts it before the host name of S3 Control,
# and so would miss the mock.
provider "aws" {
  alias                       = "storage"
  region                      = "eu-west-1"
  s3_use_path_style           = true
  skip_metadata_api_check     = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}

resource "aws_s3_bucket" "bucket" {
  provider = aws.storage
  for_each = toset(["site", "logs", "uploads"])
  bucket   = "platform-${each.key}"
}

resource "aws_s3_bucket_website_configuration" "site" {
  provider = aws.storage
  bucket   = aws_s3_bucket.bucket["site"].id

  index_document {
    suffix = "index.html"
  }
}

resource "aws_s3_bucket_cors_configuration" "site" {
  provider = aws.storage
  bucket   = aws_s3_bucket.bucket["site"].id

  cors_rule {
    allowed_methods = ["GET", "HEAD"]
    allowed_origins = ["https://www.platform.example"]
  }
}

resource "aws_s3_bucket_acl" "logs" {
  provider = aws.storage
  bucket   = aws_s3_bucket.bucket["logs"].id
  acl      = "log-delivery-write"
}

resource "aws_s3_bucket_logging" "site" {
  provider      = aws.storage
  bucket        = aws_s3_bucket.bucket["site"].id
  target_bucket = aws_s3_bucket_acl.logs.bucket
  target_prefix = "site/"
}

resource "aws_s3_bucket_accelerate_configuration" "uploads" {
  provider = aws.storage
  bucket   = aws_s3_bucket.bucket["uploads"].id
  status   = "Enabled"
}

resource "aws_s3_object" "index" {
  provider = aws.storage
  bucket   = aws_s3_bucket.bucket["site"].id
  key      = "index.html"
  content  = "<h1>platform</h1>"
}
