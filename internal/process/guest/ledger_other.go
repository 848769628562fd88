//go:build !linux

package guest

import "errors"

// WriteAt fails, as only Linux has a launcher.
func (*ledger) WriteAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
