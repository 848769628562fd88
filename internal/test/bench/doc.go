// Package bench times the mock beside its peers: golang/mock, testify/mock and a
// mock in the style of moq. It holds only benchmarks, which make bench runs.
package bench
