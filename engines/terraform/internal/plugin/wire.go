// Package plugin starts provider processes and speaks their protocol, versions
// 5 and 6. Messages stay raw bytes, so that fields it does not know survive.
package plugin

import (
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// MaxMessage is the size limit of a message. Terraform and the provider have their own.
const MaxMessage = math.MaxInt32

// Window is a fixed window for flow control, which spares gRPC the pings with
// which it would size one.
const Window = 4 << 20

// A Message is an encoded protocol buffer.
type Message []byte

// A Field is one field of a message.
type Field struct {
	Number protowire.Number
	// Encoded is the whole field, with its tag.
	Encoded []byte
	// Bytes is the content of a string, bytes or message field.
	Bytes Message
	// Varint is the content of a boolean, enum or integer field.
	Varint uint64
}

// Fields returns the message's fields, up to any damage.
func (m Message) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for rest := m; len(rest) > 0; {
			number, kind, length := protowire.ConsumeField(rest)
			if length < 0 {
				return
			}
			f := Field{Number: number, Encoded: rest[:length]}
			_, _, tagLength := protowire.ConsumeTag(rest)
			switch kind {
			case protowire.BytesType:
				f.Bytes, _ = protowire.ConsumeBytes(rest[tagLength:])
			case protowire.VarintType:
				f.Varint, _ = protowire.ConsumeVarint(rest[tagLength:])
			}
			if !yield(f) {
				return
			}
			rest = rest[length:]
		}
	}
}

// Get returns the first field with a number, or the zero Field.
func (m Message) Get(number protowire.Number) Field {
	for f := range m.Fields() {
		if f.Number == number {
			return f
		}
	}
	return Field{}
}

// With appends a string, bytes or message field.
func (m Message) With(number protowire.Number, content []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), content)
}

// Codec passes a *Message through gRPC as it is.
type Codec struct{}

// Name is that of the codec which the other side uses.
func (Codec) Name() string { return "proto" }

// Marshal returns the message.
func (Codec) Marshal(v any) ([]byte, error) { return *v.(*Message), nil }

// Unmarshal keeps data, which gRPC has copied for it.
func (Codec) Unmarshal(data []byte, v any) error {
	*v.(*Message) = data
	return nil
}
