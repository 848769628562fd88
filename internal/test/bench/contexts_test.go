package bench

import "github.com/urmock/urmock/ur"

// gomock_gen_test.go is the output of golang/mock's generator, version 1.6.0, from:
//
//	mockgen -source contexts_test.go -package bench -write_package_comment=false -mock_names contexts=MockContexts

// contexts is the part of the API that every contender implements.
type contexts interface {
	ContextCreate([]ur.Device, *ur.ContextProperties) (ur.Context, error)
	ContextRelease(ur.Context) error
	ContextGetInfo(ur.Context, ur.ContextInfo, []byte) (int, error)
}
