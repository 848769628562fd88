// Package heldfile keeps a file open inside a program that may close any descriptor
// between two calls to the library, and reuse its number. It is for Unix only.
package heldfile
