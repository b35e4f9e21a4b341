data "aws_ami" "linux" {
  most_recent = true
  owners      = ["amazon"]
}

resource "aws_instance" "node" {
  for_each               = toset(["api", "build"])
  ami                    = data.aws_ami.linux.id
  instance_type          = "t3.micro"
  subnet_id              = aws_subnet.zone["a"].id
  vpc_security_group_ids = [module.firewall["web"].id]
  tags                   = { Name = each.key }
}

resource "aws_ebs_volume" "disk" {
  for_each          = toset(["api", "spare"])
  availability_zone = "eu-west-1a"
  size              = 20
  type              = "gp3"
}

resource "aws_volume_attachment" "api" {
  device_name = "/dev/sdf"
  instance_id = aws_instance.node["api"].id
  volume_id   = aws_ebs_volume.disk["api"].id
}

resource "aws_eip" "address" {
  for_each = toset(["api", "spare"])
  domain   = "vpc"
}

resource "aws_eip_association" "api" {
  allocation_id = aws_eip.address["api"].id
  instance_id   = aws_instance.node["api"].id
}

resource "aws_network_interface" "appliance" {
  subnet_id = aws_subnet.zone["a"].id
}

resource "aws_network_interface_sg_attachment" "appliance" {
  network_interface_id = aws_network_interface.appliance.id
  security_group_id    = module.firewall["web"].id
}

# moto lists an instance's groups on each interface attached to it, which AWS does
# not do. So the interface is given the same group first.
resource "aws_network_interface_attachment" "appliance" {
  instance_id          = aws_instance.node["api"].id
  network_interface_id = aws_network_interface_sg_attachment.appliance.network_interface_id
  device_index         = 1
}

resource "aws_lb" "front" {
  name            = "front"
  subnets         = [aws_subnet.zone["a"].id, aws_subnet.zone["b"].id]
  security_groups = [module.firewall["web"].id]
}

resource "aws_lb_target_group" "pool" {
  for_each = toset(["blue", "green"])
  name     = each.key
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.core.id
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = aws_lb.front.arn
  port              = 80
  protocol          = "HTTP"

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.pool["blue"].arn
  }
}

resource "aws_launch_template" "worker" {
  name          = "worker"
  image_id      = data.aws_ami.linux.id
  instance_type = "t3.small"
}

resource "aws_autoscaling_group" "worker" {
  name                      = "worker"
  min_size                  = 0
  max_size                  = 4
  vpc_zone_identifier       = [aws_subnet.zone["b"].id]
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.worker.id
    version = "$Latest"
  }
}

resource "aws_autoscaling_attachment" "worker" {
  autoscaling_group_name = aws_autoscaling_group.worker.name
  lb_target_group_arn    = aws_lb_target_group.pool["blue"].arn
}

resource "aws_autoscaling_group_tag" "worker" {
  autoscaling_group_name = aws_autoscaling_group.worker.name

  tag {
    key                 = "Role"
    value               = "worker"
    propagate_at_launch = true
  }
}
