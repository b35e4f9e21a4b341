variable "name" { type = string }
variable "vpc_id" { type = string }
variable "ports" { type = list(number) }

variable "inline_rules" {
  type    = list(object({ port = number, cidr = string }))
  default = []
}

resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id

  dynamic "ingress" {
    for_each = var.inline_rules
    content {
      protocol    = "tcp"
      from_port   = ingress.value.port
      to_port     = ingress.value.port
      cidr_blocks = [ingress.value.cidr]
    }
  }
}

resource "aws_security_group_rule" "in" {
  count             = length(var.ports)
  type              = "ingress"
  security_group_id = aws_security_group.this.id
  protocol          = "6"
  from_port         = var.ports[count.index]
  to_port           = var.ports[count.index]
  cidr_blocks       = ["172.20.0.0/16", "10.0.0.0/8"]
}

resource "aws_security_group_rule" "peers" {
  type              = "ingress"
  description       = "peers"
  security_group_id = aws_security_group.this.id
  protocol          = "all"
  from_port         = 0
  to_port           = 0
  self              = true
}

resource "aws_security_group_rule" "out" {
  type              = "egress"
  security_group_id = aws_security_group.this.id
  protocol          = "tcp"
  from_port         = 8443
  to_port           = 8443
  cidr_blocks       = ["0.0.0.0/0"]
  ipv6_cidr_blocks  = ["::/0"]
}

output "id" { value = aws_security_group.this.id }
