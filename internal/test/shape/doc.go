// Package shape has the tests that keep the module's shape: that imports run down its
// layers, and that its public API changes only on purpose.
package shape
