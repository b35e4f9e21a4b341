package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/gofrs/flock"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

var (
	// errConflict means that another writer came first.
	errConflict = errors.New("other runs keep writing to it")
	errNotS3URL = errors.New("the URL is not of the form s3://BUCKET/PREFIX")
)

// A store holds gzipped JSON objects. Each write is atomic, and conditional.
type store struct {
	bucket *blob.Bucket
	// dir is set for a folder, where a file lock stands in for S3's conditions:
	// fileblob's own hold only within one process.
	dir string
}

func openStore(ctx context.Context, location string, create bool) (*store, error) {
	scheme, _, isURL := strings.Cut(location, "://")
	switch {
	case location == "":
		return nil, errors.New("give a folder or an s3:// URL")
	case !isURL && strings.HasPrefix(strings.ToLower(location), "s3:"):
		return nil, errNotS3URL
	case !isURL:
		bucket, err := fileblob.OpenBucket(location, &fileblob.Options{
			CreateDir: create, DirFileMode: 0o750, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
		})
		return &store{bucket: bucket, dir: location}, err
	case !strings.EqualFold(scheme, s3blob.Scheme):
		return nil, fmt.Errorf("%s:// is not supported: give a folder or an s3:// URL", scheme)
	}
	u, err := url.Parse(location)
	if err != nil || u.User != nil {
		return nil, errNotS3URL
	}
	bucket, err := new(s3blob.URLOpener).OpenBucketURL(ctx, u)
	if err != nil {
		return nil, err
	}
	if prefix := strings.Trim(u.Path, "/"); prefix != "" {
		bucket = blob.PrefixedBucket(bucket, prefix+"/")
	}
	// Reading from a bucket that does not exist would look like an empty history.
	if _, _, err := bucket.ListPage(ctx, blob.FirstPageToken, 1, nil); err != nil {
		return nil, errors.Join(err, bucket.Close())
	}
	return &store{bucket: bucket}, nil
}

// get returns an object's JSON, and its version for put. The error for a
// missing object is [os.ErrNotExist].
func (s *store) get(ctx context.Context, key string) (data []byte, version string, err error) {
	packed, version, err := s.getPacked(ctx, key)
	if err != nil {
		return nil, "", err
	}
	zr, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(zr)
	}
	if err != nil {
		return nil, "", damaged(key, err)
	}
	return data, version, nil
}

func (s *store) getPacked(ctx context.Context, key string) (packed []byte, version string, err error) {
	r, err := s.bucket.NewReader(ctx, key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, "", fmt.Errorf("%s: %w", key, os.ErrNotExist)
	} else if err != nil {
		return nil, "", err
	}
	defer r.Close()
	if packed, err = io.ReadAll(r); err != nil {
		return nil, "", err
	}
	if object := new(s3.GetObjectOutput); r.As(object) && object.ETag != nil {
		return packed, *object.ETag, nil
	}
	return packed, "sha256:" + hash(packed), nil
}

// put writes an object if it still has the version that get gave, or, for an
// empty version, if it does not exist. Otherwise it returns errConflict.
func (s *store) put(ctx context.Context, key string, data []byte, version string) error {
	if s.dir != "" {
		lock := flock.New(filepath.Join(s.dir, lockFile), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return err
		}
		defer lock.Close()
		if _, current, err := s.getPacked(ctx, key); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		} else if current != version {
			return errConflict
		}
	}
	err := s.write(ctx, key, data, version)
	api, ok := errors.AsType[smithy.APIError](err)
	if ok && (api.ErrorCode() == "PreconditionFailed" || api.ErrorCode() == "ConditionalRequestConflict") {
		return errConflict
	}
	return err
}

func (s *store) write(ctx context.Context, key string, data []byte, version string) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var file *os.File
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/gzip",
		IfNotExist:  version == "",
		BeforeWrite: func(as func(any) bool) error {
			var upload *transfermanager.UploadObjectInput
			if !as(&file) && as(&upload) && version != "" {
				upload.IfMatch = &version
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	zw := gzip.NewWriter(w)
	_, err = zw.Write(data)
	if err = errors.Join(err, zw.Close()); err == nil && file != nil {
		err = file.Sync() // before the rename, so that a power cut leaves no empty object
	}
	if err != nil {
		abort()
		_ = w.Close()
		return err
	}
	return w.Close()
}

// add writes an object that never changes, unless it is there already.
func (s *store) add(ctx context.Context, key string, data []byte) error {
	return retry(ctx, func() error {
		if exists, err := s.bucket.Exists(ctx, key); exists || err != nil {
			return err
		}
		return s.put(ctx, key, data, "")
	})
}

// list returns the keys in a folder and below, sorted.
func (s *store) list(ctx context.Context, folder string) ([]string, error) {
	pageSize := 1000 // the most that S3 gives
	if s.dir != "" {
		pageSize = 1 << 20 // fileblob walks the folder from its start for each page
	}
	var keys []string
	for token := blob.FirstPageToken; len(token) > 0; {
		page, next, err := s.bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: folder})
		if err != nil {
			return nil, err
		}
		for _, object := range page {
			keys = append(keys, object.Key)
		}
		token = next
	}
	return keys, nil
}

func (s *store) remove(ctx context.Context, key string) error {
	if err := s.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// decode reads an object into v. The number in its field says which version of
// its format it has, and newest is the highest that this program knows.
func (s *store) decode(ctx context.Context, key, field string, newest int, v any) (version string, err error) {
	data, version, err := s.get(ctx, key)
	if err != nil {
		return "", err
	}
	var fields map[string]json.RawMessage
	var format int
	switch err := json.Unmarshal(data, &fields); {
	case err != nil:
		return "", damaged(key, err)
	case json.Unmarshal(fields[field], &format) != nil || format < 1:
		return "", damaged(key, fmt.Errorf("it has no %s", field))
	case format > newest:
		return "", fmt.Errorf("%s has %s %d and this program reads up to %d: %w", key, field, format, newest, ErrNewerFormat)
	}
	if err := json.Unmarshal(data, v); err != nil {
		return "", damaged(key, err)
	}
	return version, nil
}

func damaged(key string, err error) error {
	return fmt.Errorf("%s is damaged, and was left as it is: %w", key, err)
}
