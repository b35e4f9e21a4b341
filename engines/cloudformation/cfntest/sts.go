package cfntest

import (
	"cmp"
	"strconv"
	"time"
)

// A session is that of an assumed role. Every role exists and trusts everyone,
// unless a [Fault] says otherwise.
type session struct {
	account string
	ends    time.Time
}

func serviceOf(action string) string {
	if action == "AssumeRole" || action == "GetCallerIdentity" {
		return "sts"
	}
	return "cloudformation"
}

func (s *Server) signer(accessKeyID string) (account string, expired bool) {
	s.mu.Lock()
	issued, ok := s.sessions[accessKeyID]
	s.mu.Unlock()
	if ok {
		return issued.account, time.Now().After(issued.ends)
	}
	if s.opts.AccountOf != nil {
		account = s.opts.AccountOf(accessKeyID)
	}
	return cmp.Or(account, s.opts.Account), false
}

func (s *Server) assumeRole(req request) (any, *apiError) {
	seconds, err := strconv.Atoi(cmp.Or(req.form.Get("DurationSeconds"), "3600"))
	if err != nil || seconds < 900 || seconds > 3600 {
		return nil, violation(req.form.Get("DurationSeconds"), "durationSeconds")
	}
	length, id := time.Duration(seconds)*time.Second, s.newID()
	key := "cfntest-session-" + id
	s.sessions[key] = session{req.Account, time.Now().Add(cmp.Or(s.opts.SessionLength, length))}
	return struct {
		Key        string `xml:"Credentials>AccessKeyId"`
		Secret     string `xml:"Credentials>SecretAccessKey"`
		Token      string `xml:"Credentials>SessionToken"`
		Expiration string `xml:"Credentials>Expiration"`
	}{key, SecretAccessKey, "cfntest-token-" + id, wireTime(s.now().Add(length))}, nil
}
