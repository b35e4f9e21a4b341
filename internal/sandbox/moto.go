package sandbox

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os/exec"
)

//go:embed serve_moto.py
var serveMoto string

// Moto is a running AWS simulator with nothing in it at first.
type Moto struct {
	// URL is the endpoint, on loopback.
	URL string
	// PID is the server's process id.
	PID int

	cmd *exec.Cmd
}

// StartMoto starts moto on a free loopback port and waits until it listens.
// settings, which may be nil, holds MOTO_* variables.
//
// The server runs until Close is called, ctx is done or this process ends. It
// watches a pipe for the last of these, which also covers SIGKILL.
func StartMoto(ctx context.Context, settings map[string]string) (*Moto, error) {
	python, err := Python.Path()
	if err != nil {
		return nil, err
	}
	env := map[string]string{"AWS_EC2_METADATA_DISABLED": "true"}
	maps.Copy(env, settings)

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, python, "-I", "-c", serveMoto)
	cmd.Env, cmd.Stderr = Environ(env), &stderr
	if _, err := cmd.StdinPipe(); err != nil { // cmd keeps it open until Wait.
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting moto: %w", err)
	}
	m := &Moto{PID: cmd.Process.Pid, cmd: cmd}
	var port int
	if _, err := fmt.Fscanln(stdout, &port); err != nil {
		m.Close()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return nil, fmt.Errorf("moto did not start: %w\n%s", err, &stderr)
	}
	m.URL = fmt.Sprintf("http://127.0.0.1:%d", port)
	return m, nil
}

// Close ends the server and waits for it. It may be called again.
func (m *Moto) Close() {
	// The only errors are that it had already ended and that it was killed.
	_ = m.cmd.Process.Kill()
	_ = m.cmd.Wait()
}
