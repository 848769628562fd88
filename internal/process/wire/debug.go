package wire

// DebugEvent is what a process's debugger asks of the launcher, which has the terminal. One field is
// set. Begin, End and Prompt are each answered by a [DebugRequest].
type DebugEvent struct {
	// Begin asks for the terminal, which one process has at a time, and End gives it back.
	Begin  bool   `json:",omitzero"`
	End    bool   `json:",omitzero"`
	Print  string `json:",omitzero"`
	Prompt bool   `json:",omitzero"`
	Quit   bool   `json:",omitzero"`
}

// DebugRequest is an interrupt, or else the answer to a [DebugEvent].
type DebugRequest struct {
	Interrupt bool `json:",omitzero"`
	// Line is the command for a prompt, unless the input has ended.
	Line  string `json:",omitzero"`
	Ended bool   `json:",omitzero"`
}
