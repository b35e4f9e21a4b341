resource "aws_vpc" "core" {
  cidr_block = "172.20.0.0/16"
}

resource "aws_vpc_dhcp_options" "core" {
  domain_name         = "core.internal"
  domain_name_servers = ["AmazonProvidedDNS"]
}

resource "aws_vpc_dhcp_options_association" "core" {
  vpc_id          = aws_vpc.core.id
  dhcp_options_id = aws_vpc_dhcp_options.core.id
}

resource "aws_subnet" "zone" {
  for_each          = { a = 1, b = 2, c = 3 }
  vpc_id            = aws_vpc.core.id
  cidr_block        = cidrsubnet(aws_vpc.core.cidr_block, 8, each.value)
  availability_zone = "eu-west-1${each.key}"
}

resource "aws_ec2_tag" "subnet_tier" {
  resource_id = aws_subnet.zone["c"].id
  key         = "Tier"
  value       = "data"
}

resource "aws_internet_gateway" "core" {}

resource "aws_internet_gateway_attachment" "core" {
  internet_gateway_id = aws_internet_gateway.core.id
  vpc_id              = aws_vpc.core.id
}

resource "aws_default_security_group" "core" {
  vpc_id = aws_vpc.core.id
}

resource "aws_default_route_table" "core" {
  default_route_table_id = aws_vpc.core.default_route_table_id
}

resource "aws_route" "default_out" {
  route_table_id         = aws_default_route_table.core.id
  destination_cidr_block = "192.0.2.0/24"
  gateway_id             = aws_internet_gateway_attachment.core.internet_gateway_id
}

resource "aws_route_table" "edge" {
  vpc_id = aws_vpc.core.id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway_attachment.core.internet_gateway_id
  }
}

resource "aws_route_table" "data" {
  vpc_id = aws_vpc.core.id
}

resource "aws_route" "data_appliance" {
  route_table_id         = aws_route_table.data.id
  destination_cidr_block = "10.99.0.0/16"
  network_interface_id   = aws_network_interface.appliance.id
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id       = aws_vpc.core.id
  service_name = "com.amazonaws.eu-west-1.s3"
}

resource "aws_vpc_endpoint_route_table_association" "s3" {
  vpc_endpoint_id = aws_vpc_endpoint.s3.id
  route_table_id  = aws_route_table.data.id
}

resource "aws_network_acl" "data" {
  vpc_id = aws_vpc.core.id
}

resource "aws_network_acl_association" "data" {
  network_acl_id = aws_network_acl.data.id
  subnet_id      = aws_subnet.zone["c"].id
}

resource "aws_network_acl_rule" "data" {
  for_each = {
    postgres = { number = 100, egress = false, protocol = "tcp", from = 5432, to = 5432 }
    dns      = { number = 110, egress = false, protocol = "udp", from = 53, to = 53 }
    replies  = { number = 200, egress = true, protocol = "tcp", from = 1024, to = 65535 }
  }
  network_acl_id = aws_network_acl.data.id
  rule_number    = each.value.number
  egress         = each.value.egress
  protocol       = each.value.protocol
  rule_action    = "allow"
  cidr_block     = aws_vpc.core.cidr_block
  from_port      = each.value.from
  to_port        = each.value.to
}

resource "aws_network_acl" "edge" {
  vpc_id     = aws_vpc.core.id
  subnet_ids = [aws_subnet.zone["a"].id]

  dynamic "ingress" {
    for_each = { 100 = 80, 110 = 443 }
    content {
      rule_no    = ingress.key
      action     = "allow"
      protocol   = "tcp"
      cidr_block = "0.0.0.0/0"
      from_port  = ingress.value
      to_port    = ingress.value
    }
  }
}

module "firewall" {
  source   = "./modules/firewall"
  for_each = { web = [80, 443], db = [5432], batch = [] }
  name     = each.key
  vpc_id   = aws_vpc.core.id
  ports    = each.value
}

# The same name in another region.
resource "aws_vpc" "standby" {
  region     = "us-west-2"
  cidr_block = "172.21.0.0/16"
}

resource "aws_security_group" "standby" {
  region = "us-west-2"
  name   = "web"
  vpc_id = aws_vpc.standby.id
}

resource "aws_vpc_security_group_egress_rule" "standby" {
  region            = "us-west-2"
  security_group_id = aws_security_group.standby.id
  ip_protocol       = "-1"
  cidr_ipv4         = "172.20.0.0/16"
}

resource "aws_vpc_security_group_ingress_rule" "standby" {
  region                       = "us-west-2"
  security_group_id            = aws_security_group.standby.id
  referenced_security_group_id = aws_security_group.standby.id
  ip_protocol                  = "udp"
  from_port                    = 7946
  to_port                      = 7946
}
