package report_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/testenv"
)

// A tab is a page in headless Chromium.
type tab struct {
	testing.TB
	ctx context.Context
}

func newTab(t testing.TB) tab {
	path, err := exec.LookPath("chromium")
	for _, name := range []string{"chromium-browser", "google-chrome"} {
		if other, otherErr := exec.LookPath(name); err != nil && otherErr == nil {
			path, err = other, nil
		}
	}
	testenv.Lacks(t, "Chromium", err)
	opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, opts...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{t, ctx}
}

func (b tab) open(rep *drift.Report) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "report.html")
	must(b, os.WriteFile(path, []byte(written(b, "html", rep)), 0o600))
	must(b, chromedp.Do(b.ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: path}).String())))
}

func (b tab) eval(script string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b, err)
	return got
}

func (b tab) want(script, want string) {
	b.Helper()
	if got := b.eval(script); got != want {
		b.Errorf("%s is %q, want %q", script, got, want)
	}
}

func (b tab) click(selector string) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

// search replaces the text in the box by typing.
func (b tab) search(text string) {
	b.Helper()
	b.eval(`document.getElementById("search").select()`)
	must(b, chromedp.Do(b.ctx, chromedp.KeyEvent("\b"+text)))
}

func (b tab) prefer(scheme string) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, func(ctx context.Context, t *chromedp.Target) (chromedp.Void, error) {
		_, err := cdp.Call(ctx, t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return chromedp.Void{}, err
	}))
}

func texts(selector string) string {
	return fmt.Sprintf(`Array.from(document.querySelectorAll(%q), (e) => e.textContent).join("|")`, selector)
}

func TestPageInChromium(t *testing.T) {
	browser := newTab(t)
	addresses, shown := texts(".address"), texts("#shown")

	t.Run("filter and search", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.open(sample())
		b.want(addresses, "aws_security_group.app|Queue|aws_lambda_function.api")
		b.want(texts("#coverage li code"), "read_failed|not_applied")
		b.click(`[data-severity="high"]`)
		b.want(texts(".row .expected, .row .actual"), `tcp 22 from 0.0.0.0/0|"web"`)
		b.click(`[data-view="Not checked"]`)
		b.want(addresses, "aws_kms_key.data|aws_subnet.new|aws_vpc.next")
		b.click(`[data-view="Suppressed"]`)
		b.want(addresses, "aws_security_group.app")
		b.click(`[data-view="All"]`)
		b.search("accessDENIED network")
		b.want(addresses, "aws_kms_key.data")
		b.search("no such thing")
		b.want(shown, "No resource matches these filters.")
		b.search("")
		must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("#target"), "infra/dns")))
		b.want(addresses, "aws_route53_zone.main")
	})

	t.Run("accents in either form", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.open(scanned(false, root("a", resource("cafe\u0301", drift.Deleted), resource("caf\u00e9", drift.Deleted), resource("cafe", drift.Deleted))))
		for _, word := range []string{`caf\u00e9`, `cafe\u0301`} {
			b.want(`(search.value = "`+word+`", search.dispatchEvent(new Event("input")), `+shown+`)`, "Showing 2 of 2")
		}
	})

	t.Run("light and dark", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.open(sample())
		for scheme, color := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(15, 19, 25)"} {
			b.prefer(scheme)
			b.want(`getComputedStyle(document.body).backgroundColor`, color)
		}
	})

	t.Run("hostile text", func(t *testing.T) {
		const markup = `</script></pre></option><img src=x onerror='document.title=1'><script>document.title=1</script><!--`
		res := resource(markup, drift.Modified, add("name", markup))
		res.ID, res.Notes, res.Source.File = markup, []string{markup}, markup
		res.Remedy.Revert = []drift.Step{{Text: markup, Command: markup}}
		result := root(markup, res, unread("b", markup))
		result.Error, result.Notes = drift.Errorf(drift.ErrRead, markup), []string{markup}
		b := tab{t, browser.ctx}
		b.open(scanned(true, result))
		b.want(addresses, markup)
		b.want(texts(".row .actual"), `"`+markup+`"`)
		b.want(texts(".row dd pre"), markup)
		b.want(`[document.images.length, document.scripts.length, document.title.slice(0, 7), performance.getEntriesByType("resource").length]`, "0,2,DRIFTED,0")
		b.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	})

	t.Run("10,000 resources", func(t *testing.T) {
		b := tab{t, browser.ctx}
		b.open(estate(10_000, 1))
		b.want(shown, "Showing 100 of 10000")
		b.click("#more")
		b.want(shown, "Showing 200 of 10000")
		b.search("root199 g49")
		b.want(addresses, "aws_security_group.g49")
	})
}

// BenchmarkPage times Chromium, layout included, on 10,000 drifted resources.
func BenchmarkPage(b *testing.B) {
	page := newTab(b)
	page.open(estate(10_000, 1))
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			must(b, chromedp.Do(page.ctx, chromedp.Reload()))
			page.eval("document.body.offsetHeight")
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			page.eval(`(search.value = "tcp g4", search.dispatchEvent(new Event("input")), document.body.offsetHeight)`)
		}
	})
}
