// Package native holds the tests that run SYCL programs, built by DPC++, under
// "urmock run". They have the build tag native: see "make test-native".
package native
