# From the top of the repository:
#
#   CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -tags lambda.norpc -o examples/lambda/build/bootstrap ./examples/lambda
#   aws cloudformation package --template-file examples/lambda/template.yaml --s3-bucket BUCKET --output-template-file examples/lambda/build/packaged.yaml
#   aws cloudformation deploy --template-file examples/lambda/build/packaged.yaml --stack-name driftscan --capabilities CAPABILITY_IAM
#
# Then subscribe to the topic that the stack puts out.
AWSTemplateFormatVersion: "2010-09-09"
Description: Scans CloudFormation stacks for drift on a schedule, and alerts through SNS.

Parameters:
  Schedule:
    Type: String
    Default: rate(6 hours)
    Description: An EventBridge rate or cron expression.
  Stacks:
    Type: String
    Default: ""
    Description: Names or globs, with commas between them. Empty means every stack.
  Regions:
    Type: String
    Default: ""
    Description: Regions, with commas between them. Empty means this one.
  RunbookURL:
    Type: String
    Default: ""
  OnCall:
    Type: String
    Default: ""
  ReadPolicy:
    Type: String
    Default: ReadOnlyAccess
    Description: The AWS managed policy with which CloudFormation reads the stacks' resources.

Resources:
  Topic:
    Type: AWS::SNS::Topic

  History:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 30

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
            Action: sts:AssumeRole
      ManagedPolicyArns:
        - Fn::Sub: arn:${AWS::Partition}:iam::aws:policy/${ReadPolicy}
      Policies:
        - PolicyName: driftscan
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - cloudformation:BatchDescribeTypeConfigurations
                  - cloudformation:DescribeStackDriftDetectionStatus
                  - cloudformation:DescribeStackResourceDrifts
                  - cloudformation:DescribeStacks
                  - cloudformation:DetectStackDrift
                  - cloudformation:DetectStackResourceDrift
                  - cloudformation:GetTemplate
                  - cloudformation:ListStackResources
                  - cloudformation:ListStacks
                Resource: "*"
              - Effect: Allow
                Action: ["sns:Publish"]
                Resource:
                  Ref: Topic
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource:
                  Fn::GetAtt: [History, Arn]
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject"]
                Resource:
                  Fn::Sub: ${History.Arn}/*
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource:
                  Fn::GetAtt: [Logs, Arn]

  Function:
    Type: AWS::Lambda::Function
    Properties:
      Code: build
      Handler: bootstrap
      Runtime: provided.al2023
      Architectures: [arm64]
      MemorySize: 512
      Timeout: 900
      Role:
        Fn::GetAtt: [Role, Arn]
      LoggingConfig:
        LogGroup:
          Ref: Logs
      Environment:
        Variables:
          TOPIC_ARN:
            Ref: Topic
          HISTORY:
            Fn::Sub: s3://${History}/history?region=${AWS::Region}
          STACKS:
            Ref: Stacks
          REGIONS:
            Ref: Regions
          RUNBOOK_URL:
            Ref: RunbookURL
          ON_CALL:
            Ref: OnCall

  # The next run sends what this one could not, so a retry would only scan twice.
  NoRetries:
    Type: AWS::Lambda::EventInvokeConfig
    Properties:
      FunctionName:
        Ref: Function
      Qualifier: $LATEST
      MaximumRetryAttempts: 0

  Rule:
    Type: AWS::Events::Rule
    Properties:
      ScheduleExpression:
        Ref: Schedule
      Targets:
        - Id: driftscan
          Arn:
            Fn::GetAtt: [Function, Arn]

  RulePermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName:
        Ref: Function
      Principal: events.amazonaws.com
      SourceArn:
        Fn::GetAtt: [Rule, Arn]

  Broken:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The drift detector crashed, or could not record a run or send its alerts.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions:
        - Name: FunctionName
          Value:
            Ref: Function
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions:
        - Ref: Topic

Outputs:
  Topic:
    Value:
      Ref: Topic
  History:
    Value:
      Fn::Sub: s3://${History}/history
