locals {
  grants = {
    topic  = { action = "sns:Publish", resource = aws_sns_topic.topic["alerts"].arn }
    secret = { action = "secretsmanager:GetSecretValue", resource = "*" }
    key    = { action = "kms:*", resource = "*" }
  }
  policies = { for name, grant in local.grants : name => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Own", Effect = "Allow", Principal = { AWS = local.root }, Action = grant.action, Resource = grant.resource }]
  }) }
}

resource "aws_sns_topic" "topic" {
  for_each = toset(["alerts", "builds", "releases"])
  name     = each.key
}

resource "aws_sns_topic_policy" "alerts" {
  arn    = aws_sns_topic.topic["alerts"].arn
  policy = local.policies.topic
}

resource "aws_secretsmanager_secret" "secret" {
  for_each = toset(["database", "webhook"])
  name     = each.key
}

resource "aws_secretsmanager_secret_version" "database" {
  secret_id     = aws_secretsmanager_secret.secret["database"].id
  secret_string = "CANARY-SECRET-database"
}

resource "aws_secretsmanager_secret_policy" "database" {
  secret_arn = aws_secretsmanager_secret.secret["database"].arn
  policy     = local.policies.secret
}

resource "aws_kms_key" "key" {
  for_each    = toset(["signing", "backups"])
  description = each.key
}

resource "aws_kms_key_policy" "signing" {
  key_id = aws_kms_key.key["signing"].id
  policy = local.policies.key
}

resource "aws_ecr_repository" "app" {
  name                 = "app"
  image_tag_mutability = "IMMUTABLE"
}

resource "aws_ecr_repository_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Sid = "Pull", Effect = "Allow", Principal = { AWS = local.root }, Action = ["ecr:BatchGetImage"] }]
  })
}

resource "aws_lambda_function" "hook" {
  function_name = "hook"
  role          = aws_iam_role.function.arn
  package_type  = "Image"
  image_uri     = "${aws_ecr_repository.app.repository_url}:1"

  environment {
    variables = { API_TOKEN = sensitive("CANARY-SECRET-token"), STAGE = "prod" }
  }
}

resource "aws_lambda_permission" "hook" {
  function_name = aws_lambda_function.hook.function_name
  action        = "lambda:InvokeFunction"
  principal     = "sns.amazonaws.com"
  source_arn    = aws_sns_topic.topic["builds"].arn
}

resource "aws_route53_zone" "main" {
  name = "platform.example"
}

resource "aws_route53_record" "www" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "www.platform.example"
  type    = "A"
  ttl     = 300
  records = ["192.0.2.10", "192.0.2.11"]
}

resource "aws_ecs_cluster" "main" {
  name = "main"
}

resource "aws_efs_file_system" "shared" {
  creation_token = "shared"
}

resource "aws_efs_mount_target" "shared" {
  file_system_id  = aws_efs_file_system.shared.id
  subnet_id       = aws_subnet.zone["b"].id
  security_groups = [module.firewall["db"].id]
}
