package history_test

import (
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift/history"
)

func FuzzParsePeriod(f *testing.F) {
	for _, seed := range []string{"Aug 13th, 2027 2pm", "29 February", "9999 weeks ago", "2024-08-13T16:00:00+02:00", "20240813T140000Z-0000000007"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := history.ParsePeriod(text, epoch)
		if length := p.To.Sub(p.From); err == nil && (length != 0 && length != 24*time.Hour-1 || p.From.Location() != time.UTC) {
			t.Errorf("%q is %v, which is neither a moment nor a day in UTC", text, p)
		}
	})
}
