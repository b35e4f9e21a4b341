package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

const backendCode = `terraform {
  backend "s3" {
    bucket         = %q
    key            = %q
    region         = "us-east-1"
    use_path_style = true

    skip_credentials_validation = true
    skip_requesting_account_id  = true
  }
}
`

// moveStatesToS3 gives each root a backend, in a new bucket.
func (w *work) moveStatesToS3(ctx context.Context) error {
	bucket := filepath.Base(w.folder)
	errs := []error{w.put(ctx, bucket, nil)}
	for _, dir := range w.roots {
		key, local := filepath.Base(dir), filepath.Join(dir, "terraform.tfstate")
		state, err := os.ReadFile(local)
		errs = append(errs, err, w.put(ctx, bucket+"/"+key, state), os.Remove(local),
			write(filepath.Join(dir, "backend.tf"), fmt.Appendf(nil, backendCode, bucket, key)))
	}
	return errors.Join(errs...)
}

// put makes a bucket or an object. Moto asks for no signature.
func (e *estate) put(ctx context.Context, path string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, e.env["AWS_ENDPOINT_URL"]+"/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("PUT %s: %s", path, response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
