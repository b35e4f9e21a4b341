package planstore

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob" // s3://
)

type bucket struct {
	*blob.Bucket
	// base has the prefix of the keys as its path, and nothing that may be secret.
	base url.URL
}

func openURL(ctx context.Context, location string) (place, error) {
	u, err := url.Parse(location)
	switch {
	case err != nil: // it quotes the URL
		return nil, errors.New("the URL cannot be read")
	case u.User != nil:
		return nil, errors.New("the URL must not hold credentials")
	case u.Scheme == "file":
		return openFolder(u.Host + u.Path)
	case !blob.DefaultURLMux().ValidBucketScheme(u.Scheme):
		return nil, fmt.Errorf("%s:// is not supported", u.Scheme)
	case u.Host == "":
		return nil, errors.New("the URL names no bucket")
	case u.Query().Has("key"):
		return nil, errors.New("with key in the URL, each plan would replace the last")
	}
	query := u.Query()
	b := bucket{base: url.URL{Scheme: u.Scheme, Host: u.Host, Path: path.Join("/", u.Path, query.Get("prefix"))}}
	query.Del("prefix")
	full := (&url.URL{Scheme: u.Scheme, Host: u.Host, RawQuery: query.Encode()}).String()
	if b.Bucket, err = blob.OpenBucket(ctx, full); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), full, b.base.String()))
	}
	return b, nil
}

func (b bucket) write(ctx context.Context, folder, name string, data []byte) (string, error) {
	link := b.base
	link.Path = path.Join(link.Path, folder, name)
	if err := b.WriteAll(ctx, link.Path[1:], data, &blob.WriterOptions{ContentType: "application/octet-stream"}); err != nil {
		return "", fmt.Errorf("%s: %w", &b.base, err)
	}
	return link.String(), nil
}
