variable "name" { type = string }
variable "members" { type = set(string) }
variable "policy" { type = string }

resource "aws_iam_user" "member" {
  for_each = var.members
  name     = each.key
}

resource "aws_iam_group" "this" {
  name = var.name
}

resource "aws_iam_group_membership" "this" {
  name  = var.name
  group = aws_iam_group.this.name
  users = [for user in aws_iam_user.member : user.name]
}

resource "aws_iam_policy" "this" {
  name   = var.name
  policy = var.policy
}

resource "aws_iam_group_policy_attachment" "this" {
  group      = aws_iam_group.this.name
  policy_arn = aws_iam_policy.this.arn
}

output "policy_arn" { value = aws_iam_policy.this.arn }
