# What to scan.
terraform:
  paths:
    - infra
    - platform/dns
cloudformation:
  stacks: [orders, billing]
  regions: [eu-west-1]

fail_on: medium

ignore:
  - address: module.app["eu/1"].aws_autoscaling_group.web[0]
    path: desired_capacity
    reason: Scaled by Zoë's scheduler
  - engine: cloudformation
    labels:
      region: eu-*
    type: AWS::RDS::DBInstance
    path: /EngineVersion
    value: 16.10
    expires: 2030-03-01
    reason: >
      Upgraded in the
      maintenance window

severity:
  - type: aws_route53_*
    severity: high
