package testenv

import (
	"os"
	"os/exec"
)

// Git runs git in the root's folder, without the user's configuration.
func (r *Root) Git(args ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// Commit commits every file to a branch, and makes the repository if there is none.
func (r *Root) Commit(branch string) {
	r.t.Helper()
	r.Git("init", "--quiet")
	r.Git("checkout", "--quiet", "-B", branch)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--message", "Change the code")
}
