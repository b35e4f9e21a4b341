// Package git makes private repositories that borrow the objects of a checkout.
// It only reads the checkout, and never uses the network.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
	"github.com/driftscan/driftscan/internal/worktree"
)

// A Repository is the top of a working tree.
type Repository struct {
	Dir string
	// Env must be [tfcli.Env.Unattended].
	Env tfcli.Env
}

// A Revision is a commit, with the name that a checkout of it would be on.
type Revision struct {
	Commit string
	// Branch is "" for a tag or a bare commit.
	Branch string
}

// errNo is how git answers a question with no: the code 1, and no message.
var errNo = errors.New("git found nothing")

func (r Repository) run(ctx context.Context, args ...string) (string, error) {
	path, err := r.Env.LookPath("git")
	if err != nil {
		return "", drift.Errorf(drift.ErrConfiguration, "the program git was not found").WithHint("Install it, and put it on PATH.")
	}
	env := r.Env.With(tfcli.Env{"GIT_LFS_SKIP_SMUDGE": "1", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"})
	cmd := exec.CommandContext(ctx, path, append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, env.List(), &stderr
	out, err := cmd.Output()
	switch said, _, _ := strings.Cut(stderr.String(), "\n"); {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case cmd.ProcessState.ExitCode() == 1 && said == "":
		return "", errNo
	default:
		return "", drift.Errorf(drift.ErrConfiguration, "git %s: %s", args[0], cmp.Or(said, err.Error()))
	}
}

// Resolve finds a ref, or else the branch of that name on origin, which is all
// that a CI checkout has.
func (r Repository) Resolve(ctx context.Context, ref string) (Revision, error) {
	for _, name := range []string{ref, "refs/remotes/origin/" + ref} {
		commit, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
		if errors.Is(err, errNo) || strings.HasPrefix(commit, "^") {
			continue
		}
		if err != nil {
			return Revision{}, err
		}
		full, err := r.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
		return Revision{Commit: commit, Branch: branchOf(full)}, err
	}
	return Revision{}, drift.Errorf(drift.ErrNotFound, "the repository %s has no ref %q", filepath.Base(r.Dir), ref).
		WithHint("A scan does not fetch. Check the name, and run git fetch first.")
}

func branchOf(fullName string) string {
	if rest, ok := strings.CutPrefix(fullName, "refs/remotes/"); ok {
		_, branch, _ := strings.Cut(rest, "/")
		return branch
	}
	if branch, ok := strings.CutPrefix(fullName, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// Mirror makes dir a repository without files that is at r's HEAD, for code that
// asks git for the top folder, the branch or the origin.
func (r Repository) Mirror(ctx context.Context, dir string) error {
	head, err := r.Resolve(ctx, "HEAD")
	if err != nil && !errors.Is(err, drift.ErrNotFound) { // there may be no commit yet
		return err
	}
	return r.borrow(ctx, dir, head)
}

func (r Repository) borrow(ctx context.Context, dir string, at Revision) error {
	facts, err := r.run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	format, common, _ := strings.Cut(facts, "\n")
	private, gitDir := Repository{dir, r.Env}, filepath.Join(dir, ".git")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := private.run(ctx, "init", "--quiet", "--template=", "--object-format="+format, "--initial-branch="+cmp.Or(at.Branch, "main")); err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(common, "objects")+"\n"), 0o600)
	if shallow, readErr := os.ReadFile(filepath.Join(common, "shallow")); !errors.Is(readErr, fs.ErrNotExist) {
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o600))
	}
	if origin, _ := r.run(ctx, "config", "--get", "remote.origin.url"); origin != "" && err == nil {
		err = appendOrigin(filepath.Join(gitDir, "config"), origin)
	}
	if err != nil || at.Commit == "" {
		return err
	}
	args := []string{"update-ref", "HEAD", at.Commit}
	if at.Branch == "" {
		args = []string{"update-ref", "--no-deref", "HEAD", at.Commit}
	}
	_, err = private.run(ctx, args...)
	return err
}

// appendOrigin keeps the URL, which may hold a token, off a command line.
func appendOrigin(config, url string) error {
	text, err := os.ReadFile(config)
	return errors.Join(err, os.WriteFile(config, fmt.Appendf(text, "[remote \"origin\"]\n\turl = %q\n", url), 0o600))
}

// Export checks a revision out into dir, with the submodules that r has checked
// out. Unlike git archive, it keeps the files marked export-ignore.
func (r Repository) Export(ctx context.Context, dir string, at Revision) error {
	if err := r.borrow(ctx, dir, at); err != nil {
		return err
	}
	private := Repository{dir, r.Env}
	if _, err := private.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", at.Commit); err != nil {
		return err
	}
	index, err := private.run(ctx, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(index, "\x00") {
		if link, ok := strings.CutPrefix(entry, "160000 "); ok && err == nil {
			commit, _, _ := strings.Cut(link, " ")
			_, path, _ := strings.Cut(link, "\t")
			if submodule := (Repository{filepath.Join(r.Dir, path), r.Env}); worktree.IsTop(submodule.Dir) {
				err = submodule.Export(ctx, filepath.Join(dir, path), Revision{Commit: commit})
			}
		}
	}
	return err
}
