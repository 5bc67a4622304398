package proxy

import (
	"fmt"
	"math"
	"strconv"
)

// mysqlFields reads a payload from the front. Past its end, every read gives nothing, and short is set.
type mysqlFields struct {
	rest  []byte
	short bool
}

// mysqlType is a value's type in the binary protocol.
type mysqlType struct {
	code     byte
	unsigned bool
}

// The types that are not sent as strings, but for the integers.
const (
	typeFloat     = 4
	typeDouble    = 5
	typeNull      = 6
	typeTimestamp = 7
	typeDate      = 10
	typeTime      = 11
	typeDateTime  = 12
)

// integerSizes has the bytes of TINY, SHORT, LONG, LONGLONG, INT24 and YEAR.
var integerSizes = map[byte]uint64{1: 1, 2: 2, 3: 4, 8: 8, 9: 4, 13: 2}

func (f *mysqlFields) bytes(count uint64) []byte {
	if count > uint64(len(f.rest)) {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:count]
	f.rest = f.rest[count:]
	return taken
}

func (f *mysqlFields) integer(size uint64) (value uint64) {
	for i, b := range f.bytes(size) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (f *mysqlFields) lengthEncoded() uint64 {
	first := f.integer(1)
	switch first {
	case 0xfc:
		return f.integer(2)
	case 0xfd:
		return f.integer(3)
	case 0xfe:
		return f.integer(8)
	}
	return first
}

func (f *mysqlFields) text() string { return string(f.bytes(f.lengthEncoded())) }

// value reads one value of the binary protocol.
func (f *mysqlFields) value(of mysqlType) (text string, isString bool) {
	if size, isInteger := integerSizes[of.code]; isInteger {
		number := f.integer(size)
		if of.unsigned {
			return strconv.FormatUint(number, 10), false
		}
		spareBits := 64 - 8*size
		return strconv.FormatInt(int64(number<<spareBits)>>spareBits, 10), false
	}

	switch of.code {
	case typeNull:
		return "NULL", false
	case typeFloat:
		return fmt.Sprint(math.Float32frombits(uint32(f.integer(4)))), false
	case typeDouble: // JavaScript sends every number as one
		return strconv.FormatFloat(math.Float64frombits(f.integer(8)), 'g', 16, 64), false
	case typeTimestamp, typeDate, typeDateTime:
		parts := mysqlFields{rest: f.bytes(f.integer(1))} // those left out are 0
		date := fmt.Sprintf("%04d-%02d-%02d", parts.integer(2), parts.integer(1), parts.integer(1))
		return fmt.Sprintf("%s %02d:%02d:%02d", date, parts.integer(1), parts.integer(1), parts.integer(1)), true
	case typeTime:
		parts := mysqlFields{rest: f.bytes(f.integer(1))}
		sign := ""
		if parts.integer(1) == 1 {
			sign = "-"
		}
		days := parts.integer(4)
		hours := 24*days + parts.integer(1)
		return fmt.Sprintf("%s%02d:%02d:%02d", sign, hours, parts.integer(1), parts.integer(1)), true
	}
	return f.text(), true
}

// parameters reads those of an execution, or a query's attributes, and writes them as SQL.
func (f *mysqlFields) parameters(prepared *mysqlStatement, count uint64, named bool) (written []string) {
	const unsignedFlag = 0x80

	if count == 0 {
		return nil
	}
	if count > math.MaxUint16 {
		f.short = true
		return nil
	}
	nulls := f.bytes((count + 7) / 8)
	typesFollow := f.integer(1) == 1
	if typesFollow {
		prepared.types = nil
		for i := uint64(0); i < count && !f.short; i++ {
			code := f.integer(1)
			flags := f.integer(1)
			prepared.types = append(prepared.types, mysqlType{byte(code), flags&unsignedFlag != 0})
			if named {
				f.text()
			}
		}
	}

	for i, of := range prepared.types {
		switch {
		case prepared.sentAhead[i]:
			written = append(written, "'…'")
		case bitIsSet(nulls, i):
			written = append(written, "NULL")
		default:
			text, isString := f.value(of)
			if isString {
				text = sqlString(text)
			}
			written = append(written, text)
		}
	}
	return written
}

// row reads the values of a result's row.
func (f *mysqlFields) row(types []mysqlType, binary bool) (values []string) {
	const (
		textNull    = 0xfb
		unusedNulls = 2 // the first bits of a binary row's bitmap
	)

	var nulls []byte
	if binary {
		f.bytes(1)
		nulls = f.bytes(uint64(len(types)+unusedNulls+7) / 8)
	}
	for i, of := range types {
		text := "NULL"
		switch {
		case !binary && startsWith(f.rest, textNull):
			f.bytes(1)
		case !binary:
			text = f.text()
		case !bitIsSet(nulls, i+unusedNulls):
			text, _ = f.value(of)
		}
		values = append(values, text)
	}
	return values
}

func bitIsSet(bitmap []byte, i int) bool { return i/8 < len(bitmap) && bitmap[i/8]&(1<<(i%8)) != 0 }
