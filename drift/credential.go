package drift

import (
	"regexp"
	"slices"
	"strings"
)

// A credentialShape matches one family of credentials. Its groups, if it has
// any, are the context before and after it that stays.
// Text is matched only if it contains one of the cues, in lower case, which
// spares most strings the regular expression.
type credentialShape struct {
	cues    []string
	pattern *regexp.Regexp
}

func shape(cues, pattern string) credentialShape {
	return credentialShape{strings.Fields(cues), regexp.MustCompile(pattern)}
}

const (
	credentialCues = "pass pwd secret token key sig credential"
	credentialName = `(?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|account|secret|private)[_-]?key|\bsig|signature|credential)`
)

var credentialShapes = []credentialShape{
	shape("private", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)`),
	shape("akia asia", `(?:AKIA|ASIA)[A-Z0-9]{16}`),
	shape("@", `(://[^\s/:@]*:)\S+(@)`),
	shape("@", `(://)[\w-]{20,}(@)`),
	shape("@tcp(", `(\w:)\S+(@tcp\()`),
	shape("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
	shape("gh github_pat_ glpat-", `\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,})`),
	shape("xox", `\bxox[a-z]-[\w-]{10,}`),
	shape("hooks.slack.com /api/webhooks/", `(hooks\.slack\.com/|/api/webhooks/)\S+`),
	shape("k_live_ k_test_ aiza hvs. .atlasv1.", `\b(?:[sr]k_(?:live|test)_\w{10,}|AIza[\w-]{30,}|hvs\.[\w-]{20,}|\w+\.atlasv1\.[\w-]{20,})`),
	shape("bearer", `(?i)(\bbearer\s+)[\w.~+/=-]{16,}`),
	shape("authorization", `(?i)(\bauthorization"?\s*[:=]\s*"?(?:basic|token)\s+)[^\s"]+`),
	// password=x, "token": "x" and ?sig=x; not an ARN's :secret:name, nor "token: expired".
	shape(credentialCues, `(?i)(`+credentialName+`(?:\s*=|\\?"\s*:)\s*\\?")(?:[^"\\\n]|\\[^"])+`),
	shape(credentialCues, `(?i)(`+credentialName+`\s*=\s*')[^'\n]+`),
	shape(credentialCues, `(?i)(`+credentialName+`\s*=\s*)[^\s"'&;\\][^\s"'&;]*`),
	shape("passw key", `(?i)((?:passw(?:or)?d|api[_-]?key):\s+)\S+`),
}

// scrubCredentials replaces whatever is shaped like a credential.
func scrubCredentials(text string) string {
	lower := strings.ToLower(text)
	for _, s := range credentialShapes {
		if slices.ContainsFunc(s.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			text = s.pattern.ReplaceAllString(text, "${1}"+Withheld+"${2}")
		}
	}
	return scrubRandom(text)
}

func scrubRandom(text string) string {
	var out strings.Builder
	done, start := 0, 0 // text[:done] is written or withheld; the run begins at start
	for i := 0; i <= len(text); i++ {
		if i < len(text) && isBase64(text[i]) {
			continue
		}
		if looksRandom(text[start:i]) {
			out.WriteString(text[done:start])
			out.WriteString(Withheld)
			done = i
		}
		start = i + 1
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func hasCredentialShape(text string) bool {
	return strings.Contains(text, Withheld) || scrubCredentials(text) != text
}

func isBase64(r byte) bool {
	return r == '+' || r == '/' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// looksRandom tells a generated key from a long name in camel case. Both mix
// cases and digits, but a name is mostly made of runs of lower-case letters,
// and a generated suffix of runs of capitals and digits.
func looksRandom(run string) bool {
	const minLength, minWord = 32, 3
	if len(run) < minLength {
		return false
	}
	var lower, upper, inWords, word int
	for _, r := range run + " " {
		if 'a' <= r && r <= 'z' {
			lower++
			word++
			continue
		}
		if 'A' <= r && r <= 'Z' {
			upper++
		}
		if word >= minWord {
			inWords += word
		}
		word = 0
	}
	return lower*5 > len(run) && upper*5 > len(run) && inWords*4 < lower*3
}
