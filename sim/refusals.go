package sim

import "github.com/urmock/urmock/ur"

// refusals is what a machine remembers of the calls that it has refused.
type refusals struct {
	// lastError and lastCode are those of the latest that had a reason.
	lastError string
	lastCode  ur.Result
	latest    refusal
	watch     func(fn ur.Function, code ur.Result, reason string)
}

// refusal is a call that failed, with the reason if there is more to say than its code.
type refusal struct {
	fn     ur.Function
	code   ur.Result
	reason string
}

// Explain implements [ur.Explainer]. A reason becomes the last error of every adapter, and
// goes to their loggers.
func (m *Machine) Explain(fn ur.Function, code ur.Result, reason string) {
	hw := m.installed()
	m.mu.Lock()
	hw.refusals.latest = refusal{fn, code, reason}
	if reason == "" {
		m.mu.Unlock()
		return
	}
	message, watch := fn.String()+": "+reason, hw.refusals.watch
	hw.refusals.lastError, hw.refusals.lastCode = message, code
	var loggers []ur.LoggerCallback
	for _, a := range hw.adapters {
		if a.log != nil && a.logLevel <= ur.LoggerLevelError {
			loggers = append(loggers, a.log)
		}
	}
	m.mu.Unlock()
	if watch != nil {
		watch(fn, code, reason)
	}
	for _, log := range loggers {
		log(ur.LoggerLevelError, message)
	}
}

// WatchRefusals has watch called for each call that the machine refuses with a reason.
func (f friends) WatchRefusals(watch func(fn ur.Function, code ur.Result, reason string)) {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	f.machine.hardware.refusals.watch = watch
}

// TakeReason returns why a call to fn has just failed with err, or "" if the machine has
// nothing to add. It returns each reason only once, so that it is not later attached to a
// hook's error.
func (f friends) TakeReason(fn ur.Function, err error) (reason string) {
	latest := &f.machine.hardware.refusals.latest
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	if latest.fn == fn && latest.code == ur.ResultOf(err) {
		reason, *latest = latest.reason, refusal{}
	}
	return reason
}

// AdapterGetLastError implements [ur.API]. It gives the latest error that the machine
// had more to say about, on whichever goroutine, with that error's number as its code.
func (m *Machine) AdapterGetLastError(h ur.Adapter) (message string, code int32, err error) {
	if _, err := m.adapter(ur.FunctionAdapterGetLastError, h); err != nil {
		return "", 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hardware.refusals.lastError, int32(m.hardware.refusals.lastCode), nil
}

// AdapterSetLoggerCallback implements [ur.API]. The logger is told of each error that
// [Machine.AdapterGetLastError] would give.
func (m *Machine) AdapterSetLoggerCallback(h ur.Adapter, log ur.LoggerCallback, level ur.LoggerLevel) error {
	a, err := m.adapter(ur.FunctionAdapterSetLoggerCallback, h)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.log, a.logLevel = log, level
	return nil
}

// AdapterSetLoggerCallbackLevel implements [ur.API].
func (m *Machine) AdapterSetLoggerCallbackLevel(h ur.Adapter, level ur.LoggerLevel) error {
	a, err := m.adapter(ur.FunctionAdapterSetLoggerCallbackLevel, h)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.logLevel = level
	return nil
}
