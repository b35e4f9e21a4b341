//go:build !unix

package store

import "errors"

func stamp(string) (string, error) { return "", errors.ErrUnsupported }
