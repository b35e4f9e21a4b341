package explain_test

import "testing"

func one(typ, before, after string) []res { return []res{{typ: typ, before: before, after: after}} }

func TestWhatMovesByItself(t *testing.T) {
	t.Parallel()
	service := res{typ: "aws_ecs_service", before: `'name':'s','cluster':'arn:aws:ecs:::cluster/c','desired_count':1`, after: `'desired_count':5`}.setting("desired_count")
	target := func(most string) res {
		return res{typ: "aws_appautoscaling_target", before: `'resource_id':'service/c/s','scalable_dimension':'ecs:service:DesiredCount','min_capacity':1,'max_capacity':` + most}
	}
	scaled := res{typ: "aws_autoscaling_group", before: `'id':'g','min_size':1,'max_size':4,'desired_capacity':1`, after: `'desired_capacity':2`}
	upgraded := res{typ: "aws_vpc", before: `'a':null`, after: `'a':true`, gained: "a"}
	verdicts{
		"a timestamp":            {"", one("other_thing", `'updated_at':'1'`, `'updated_at':'2'`)},
		"one that the code sets": {"NOT_EQUAL updated_at", []res{one("other_thing", `'updated_at':'1'`, `'updated_at':'2'`)[0].setting("updated_at")}},
		"a tag of that name":     {"NOT_EQUAL tags.updated_at", one("aws_vpc", `'tags':{'updated_at':'1'}`, `'tags':{'updated_at':'2'}`)},
		"created anew":           {"NOT_EQUAL create_date", one("aws_iam_role", `'create_date':'1'`, `'create_date':'2'`)},
		"an object's content":    {"NOT_EQUAL etag", one("aws_s3_object", `'etag':'1'`, `'etag':'2'`)},
		"a size":                 {"", one("aws_efs_file_system", `'size_in_bytes':[{'value':1}]`, `'size_in_bytes':[{'value':2}]`)},
		"a nested date": {"", one("aws_secretsmanager_secret", `'replica':[{'region':'a','last_accessed_date':'1'},{'region':'b'}]`,
			`'replica':[{'region':'a','last_accessed_date':'2'},{'region':'b'}]`)},
		"a revision":           {"", one("kubernetes_service", `'metadata':[{'resource_version':'1'}]`, `'metadata':[{'resource_version':'2'}]`)},
		"a default schedule":   {"", one("aws_backup_plan", `'rule':[{'schedule':''}]`, `'rule':[{'schedule':'cron(0 5 ? * * *)'}]`)},
		"another schedule":     {"NOT_EQUAL rule[0].schedule", one("aws_backup_plan", `'rule':[{'schedule':''}]`, `'rule':[{'schedule':'x'}]`)},
		"an empty block":       {"", one("aws_cognito_user_pool", `'schema':[{'string_attribute_constraints':[]}]`, `'schema':[{'string_attribute_constraints':[{'min_length':null}]}]`)},
		"a backup":             {"", one("aws_db_instance", `'status':'available'`, `'status':'backing-up'`)},
		"issued":               {"", one("aws_acm_certificate", `'status':'PENDING_VALIDATION'`, `'status':'ISSUED'`)},
		"stopped":              {"NOT_EQUAL instance_state", one("aws_instance", `'instance_state':'running','public_ip':'a','public_dns':'b'`, `'instance_state':'stopped','public_ip':'','public_dns':''`)},
		"scaled":               {"", []res{service, target("9")}},
		"beyond the bounds":    {"NOT_EQUAL desired_count", []res{service, target("4")}},
		"left to scaling":      {"", []res{scaled}},
		"fixed in the code":    {"NOT_EQUAL desired_capacity", []res{scaled.setting("desired_capacity")}},
		"storage that grows":   {"", one("aws_db_instance", `'allocated_storage':20,'max_allocated_storage':50`, `'allocated_storage':30`)},
		"storage that may not": {"NOT_EQUAL allocated_storage", one("aws_db_instance", `'allocated_storage':20,'max_allocated_storage':0`, `'allocated_storage':30`)},
		"a new attribute":      {"", []res{upgraded}},
	}.check(t)
}

func TestSpellings(t *testing.T) {
	t.Parallel()
	const key = `'kms_key_id':'arn:aws:kms:eu-west-1:`
	verdicts{
		"a protocol":          {"", one("aws_network_acl_rule", `'protocol':'tcp','icmp_type':null`, `'protocol':'6','icmp_type':0`)},
		"idle ports":          {"", one("aws_security_group_rule", `'protocol':'all','to_port':65535`, `'protocol':'-1','to_port':0`)},
		"ports in use":        {"NOT_EQUAL to_port", one("aws_security_group_rule", `'protocol':'tcp','to_port':1`, `'to_port':0`)},
		"JSON":                {"", one("aws_x", `'event_pattern':'{\"a\":1,\"b\":2}'`, `'event_pattern':'{ \"b\": 2, \"a\": 1 }'`)},
		"JSON as a value":     {"NOT_EQUAL value", one("aws_x", `'value':'{\"a\":1}'`, `'value':'{ \"a\": 1 }'`)},
		"a host name":         {"", one("aws_x", `'dns_name':'A.example.'`, `'dns_name':'a.example'`)},
		"a time":              {"", one("aws_x", `'start_time':'2030-01-01T01:00:00+01:00'`, `'start_time':'2030-01-01T00:00:00Z'`)},
		"an id and its ARN":   {"", one("aws_x", `'kms_key_id':'k'`, key+`111111111111:key/k'`)},
		"another account's":   {"NOT_EQUAL kms_key_id", one("aws_x", `'kms_key_id':'k'`, key+`222222222222:key/k'`)},
		"a group's account":   {"", one("aws_x", `'security_group_id':'sg-1'`, `'security_group_id':'111111111111/sg-1'`)},
		"another group":       {"NOT_EQUAL security_group_id", one("aws_x", `'security_group_id':'sg-1'`, `'security_group_id':'111111111111/sg-2'`)},
		"shuffled ids":        {"", one("aws_x", `'subnet_ids':['a','b']`, `'subnet_ids':['b','a']`)},
		"shuffled layers":     {"NOT_EQUAL layers", one("aws_x", `'layers':['a','b']`, `'layers':['b','a']`)},
		"a zero in a block":   {"", one("aws_x", `'rule':[{'a':1,'b':null},{'a':2,'b':null}]`, `'rule':[{'a':1,'b':0},{'a':2,'b':false}]`)},
		"a zero at the top":   {"NOT_EQUAL b", one("aws_x", `'b':null`, `'b':0`)},
		"switched off":        {"NOT_EQUAL rule[0].b", one("aws_x", `'rule':[{'b':true}]`, `'rule':[{'b':false}]`)},
		"a tag, once":         {"ADD tags.a", one("aws_x", `'tags':{},'tags_all':{}`, `'tags':{'a':''},'tags_all':{'a':''}`)},
		"a default tag, gone": {"REMOVE tags_all.a", one("aws_x", `'tags':{},'tags_all':{'a':'b'}`, `'tags_all':{}`)},
	}.check(t)
}

func TestVolumes(t *testing.T) {
	t.Parallel()
	device := func(size string) string {
		return `'ebs_block_device':[{'volume_id':'vol-00000001','device_name':'f','volume_size':` + size + `}]`
	}
	instance := func(before, after string) res {
		return res{typ: "aws_instance", before: `'id':'i-00000001',` + before, after: after}
	}
	attached := res{typ: "aws_volume_attachment", before: `'instance_id':'i-00000001','volume_id':'vol-00000001','device_name':'f'`}
	volume := res{typ: "aws_ebs_volume", before: `'id':'vol-00000001','size':2`}
	const none = `'ebs_block_device':[]`
	verdicts{
		"attached":            {"", []res{instance(none, device("1")), attached}},
		"attached by hand":    {"ADD ebs_block_device", []res{instance(none, device("1")), volume}},
		"grown by its owner":  {"", []res{instance(device("1"), device("2")), attached, volume}},
		"grown with no owner": {"NOT_EQUAL ebs_block_device[0].volume_size", []res{instance(device("1"), device("2")), attached}},
		"detached":            {"REMOVE ebs_block_device", []res{instance(device("1"), none)}},
	}.check(t)
}

func TestAGroupsTags(t *testing.T) {
	t.Parallel()
	tag := func(value string) string { return `'tag':[{'key':'k','value':'` + value + `'}]` }
	scaled := res{typ: "aws_autoscaling_group", before: `'id':'g',` + tag("old"), after: tag("new")}
	owner := func(value string) res {
		return res{typ: "aws_autoscaling_group_tag", before: `'autoscaling_group_name':'g',` + tag(value), unread: true}
	}
	verdicts{
		"changed by the last apply": {"", []res{scaled, owner("new")}},
		"changed by hand":           {"NOT_EQUAL tag[0].value", []res{scaled, owner("old")}},
	}.check(t)
}

func TestTheGeneralRule(t *testing.T) {
	t.Parallel()
	parent := res{
		typ: "azurerm_network_security_group", before: `'name':'g','resource_group_name':'a'`,
		after: `'security_rule':[{'name':'ssh','source_port_range':'*','destination_port_range':'22','priority':100}]`,
	}
	child := func(place, ports string) res {
		return res{typ: "azurerm_network_security_rule", before: `'network_security_group_name':'g','name':'ssh','priority':100,'resource_group_name':'` + place + `',` + ports}
	}
	const ports, swapped = `'source_port_range':'*','destination_port_range':'22'`, `'source_port_range':'22','destination_port_range':'*'`
	linked := func(own, other string) res {
		return res{typ: "x_node", before: `'id':'/a/b/c/` + own + `'`, after: `'peer':'/a/b/c/` + other + `'`}
	}
	verdicts{
		"a relative holds it":     {"", []res{parent, child("a", ports)}},
		"in other fields":         {"ADD security_rule", []res{parent, child("a", swapped)}},
		"in another place":        {"ADD security_rule", []res{parent, child("b", ports)}},
		"the code sets it":        {"ADD security_rule", []res{parent.setting("security_rule"), child("a", ports)}},
		"the relative is gone":    {"ADD security_rule", []res{parent, child("a", ports).deleted()}},
		"an unrelated type":       {"ADD security_rule", []res{parent, child("a", ports).with(func(r *res) { r.typ = "azurerm_flow_log" })}},
		"two changes at one time": {"NOT_EQUAL peer", []res{linked("1", "2"), linked("2", "1")}},
		"only the same service": {"ADD lambda_config", []res{
			{typ: "aws_cognito_user_pool", before: `'arn':` + arnP, after: `'lambda_config':[{'pre_token_generation':'f'}]`},
			{typ: "aws_lambda_permission", before: `'function_name':'f','source_arn':` + arnP},
		}},
	}.check(t)
}
