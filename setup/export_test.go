package setup

var TerraformOptions, CloudFormationOptions = terraformOptions, cloudFormationOptions
