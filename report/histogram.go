package report

import "github.com/HdrHistogram/hdrhistogram-go"

// Histogram is latencies in nanoseconds. Its text is HdrHistogram's compressed
// V2 encoding in base64, and is empty for the zero value.
type Histogram struct{ HDR *hdrhistogram.Histogram }

// MarshalText encodes the histogram.
func (h Histogram) MarshalText() ([]byte, error) {
	if h.HDR == nil {
		return nil, nil
	}
	return h.HDR.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
}

// UnmarshalText decodes a histogram.
func (h *Histogram) UnmarshalText(text []byte) (err error) {
	if h.HDR = nil; len(text) > 0 {
		h.HDR, err = hdrhistogram.Decode(text)
	}
	return err
}

// GobEncode is MarshalText, which gob does not use.
func (h Histogram) GobEncode() ([]byte, error) { return h.MarshalText() }

// GobDecode is UnmarshalText.
func (h *Histogram) GobDecode(data []byte) error { return h.UnmarshalText(data) }
