package sim

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// peerLevel returns what d could do to the memory of peer.
func (d *device) peerLevel(peer *device) profile.PeerLevel {
	switch {
	case d.silicon == peer.silicon:
		return profile.PeerAtomics
	case !d.sharesPlatform(peer):
		return profile.PeerNone
	}
	return min(d.description().Traits().Peers, peer.description().Traits().Peers)
}

func (m *Machine) peers(fn ur.Function, h, peerHandle ur.Device) (d, peer *device, err error) {
	d, err = m.device(fn, h)
	if err != nil {
		return nil, nil, err
	}
	peer, err = m.device(fn, peerHandle)
	if err == nil && !ask(d, info.DeviceUSMP2PSupportExp) {
		err = ur.ErrUnsupportedFeature.Because("%v has no peer access", d)
	}
	return d, peer, err
}

// UsmP2PEnablePeerAccessExp implements [ur.API]. Access goes one way. As on CUDA,
// enabling it twice or between devices with no link is [ur.ErrAdapterSpecific].
func (m *Machine) UsmP2PEnablePeerAccessExp(h, peer ur.Device) error {
	return m.setPeerAccess(ur.FunctionUsmP2PEnablePeerAccessExp, h, peer, true)
}

// UsmP2PDisablePeerAccessExp implements [ur.API].
func (m *Machine) UsmP2PDisablePeerAccessExp(h, peer ur.Device) error {
	return m.setPeerAccess(ur.FunctionUsmP2PDisablePeerAccessExp, h, peer, false)
}

func (m *Machine) setPeerAccess(fn ur.Function, h, peerHandle ur.Device, enable bool) error {
	d, peer, err := m.peers(fn, h, peerHandle)
	switch {
	case err != nil || d.silicon == peer.silicon:
		return err
	case d.peerLevel(peer) == profile.PeerNone:
		return ur.ErrAdapterSpecific.Because("%v has no link to %v", d, peer)
	}
	link := [2]*silicon{d.silicon, peer.silicon}
	m.mu.Lock()
	if m.hardware.peers == nil {
		m.hardware.peers = map[[2]*silicon]bool{}
	}
	was := m.hardware.peers[link]
	m.hardware.peers[link] = enable
	m.mu.Unlock()
	switch {
	case was && enable:
		return ur.ErrAdapterSpecific.Because("%v already has access to %v", d, peer)
	case !was && !enable:
		return ur.ErrAdapterSpecific.Because("%v has no access to %v", d, peer)
	}
	return nil
}

// UsmP2PPeerAccessGetInfoExp implements [ur.API].
func (m *Machine) UsmP2PPeerAccessGetInfoExp(h, peerHandle ur.Device, name ur.PeerInfo, dst []byte) (int, error) {
	d, peer, err := m.peers(ur.FunctionUsmP2PPeerAccessGetInfoExp, h, peerHandle)
	if err != nil {
		return 0, err
	}
	needed := profile.PeerAccess
	if name == ur.PeerInfoAtomicsSupport {
		needed = profile.PeerAtomics
	}
	if d.peerLevel(peer) < needed {
		return info.PeerAccessSupport.Put(dst, 0)
	}
	return info.PeerAccessSupport.Put(dst, 1)
}

// checkPeer reports a kernel that has used another device's USM without peer access. Copies
// need no peer access, and buffers migrate.
func (c *command) checkPeer(touched *launch.Footprint) {
	d := c.queue.device
	a, isUSM := touched.Block.Owner().(*allocation)
	if !isUSM || a.kind != ur.USMTypeDevice || a.device.silicon == d.silicon || d.isDummy() || a.device.isDummy() {
		return
	}
	c.machine.mu.Lock()
	enabled := c.machine.hardware.peers[[2]*silicon{d.silicon, a.device.silicon}]
	c.machine.mu.Unlock()
	switch {
	case !enabled:
		c.report(finding.WrongContext, a.Notes(), "uses %v, which is on %v, but %v has no peer access to that", a, a.device, d)
	case !touched.Atomic.IsEmpty() && d.peerLevel(a.device) < profile.PeerAtomics:
		c.report(finding.WrongContext, a.Notes(), "atomically uses %v, which is on %v, but the link from %v has no atomics", a, a.device, d)
	}
}
