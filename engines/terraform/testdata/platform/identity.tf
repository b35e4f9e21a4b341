module "team" {
  source   = "./modules/team"
  for_each = { ops = ["ops-1", "ops-2"], audit = ["audit-1"] }
  name     = each.key
  members  = each.value
  policy   = local.read_logs
}

resource "aws_iam_user" "ci" {
  name = "ci"
}

resource "aws_iam_user_policy" "ci" {
  user   = aws_iam_user.ci.name
  name   = "read-logs"
  policy = local.read_logs
}

resource "aws_iam_user_policy_attachment" "ci" {
  user       = aws_iam_user.ci.name
  policy_arn = module.team["ops"].policy_arn
}

resource "aws_iam_role" "function" {
  name = "function"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_role" "legacy" {
  name                = "legacy"
  managed_policy_arns = [module.team["audit"].policy_arn]
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = local.root } }]
  })

  inline_policy {
    name   = "read-logs"
    policy = local.read_logs
  }
}

resource "aws_iam_policy" "shared" {
  name   = "shared"
  policy = local.read_logs
}

resource "aws_iam_policy_attachment" "shared" {
  name       = "shared"
  policy_arn = aws_iam_policy.shared.arn
  roles      = [aws_iam_role.function.name]
  users      = [aws_iam_user.ci.name]
}

resource "aws_iam_instance_profile" "legacy" {
  name = "legacy"
  role = aws_iam_role.legacy.name
}
