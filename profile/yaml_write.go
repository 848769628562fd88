package profile

import (
	"encoding"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/urmock/urmock/ur/info"
)

// Write writes the profile as YAML that [Read] reads back. It spells out every
// answer, so the file keeps its meaning if a default changes.
func (p *Profile) Write(w io.Writer) error {
	platforms := &yaml.Node{Kind: yaml.SequenceNode}
	for _, platform := range p.platforms {
		node, err := platform.node()
		if err != nil {
			return err
		}
		platforms.Content = append(platforms.Content, node)
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	put(root, "version", scalar(formatVersion))
	put(root, "platforms", platforms)

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(root), encoder.Close())
}

func (p *Platform) node() (*yaml.Node, error) {
	devices := &yaml.Node{Kind: yaml.SequenceNode}
	for _, d := range p.devices {
		node, err := d.node(deviceQueries())
		if err != nil {
			return nil, err
		}
		put(node, "bandwidth", scalar(d.traits.Bandwidth))
		put(node, "latency", scalar(strings.ReplaceAll(d.traits.Latency.String(), "µ", "u")))
		put(node, "tiles", scalar(d.traits.Tiles))
		put(node, "peers", scalar(peerLevels()[d.traits.Peers]))
		put(node, "temperature", scalar(d.traits.Temperature))
		put(node, "memory_health", scalar(healthStates()[d.traits.MemoryHealth]))
		if d.traits.Composite {
			put(node, "composite", scalar(true))
		}
		if d.traits.Pipes {
			put(node, "pipes", scalar(true))
		}
		if d.traits.FineGrainSVM {
			put(node, "fine_grain_svm", scalar(true))
		}
		devices.Content = append(devices.Content, node)
	}
	node, err := p.facts.node(platformQueries())
	if err == nil {
		put(node, "devices", devices)
	}
	return node, err
}

func (s *facts) node(queries []query) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	var refused []string
	for _, q := range queries {
		answer := s.answers[number(q.Query.Property)]
		if answer == nil {
			refused = append(refused, q.key)
			continue
		}
		value := reflect.New(q.Type)
		if err := info.Decode(answer, value.Interface()); err != nil {
			return nil, fmt.Errorf("writing %s: %w", q.key, err)
		}
		put(node, q.key, valueNode(value.Elem()))
	}
	if refused != nil {
		put(node, "unsupported", valueNode(reflect.ValueOf(refused)))
	}
	return node, nil
}

func valueNode(value reflect.Value) *yaml.Node {
	switch typed := value.Interface().(type) {
	case encoding.TextMarshaler:
		return scalar(spell(typed))
	case string:
		return text(typed)
	case []byte:
		return text(hex.EncodeToString(typed))
	}
	if value.Kind() != reflect.Slice && value.Kind() != reflect.Array {
		return scalar(value.Interface())
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for i := range value.Len() {
		list.Content = append(list.Content, valueNode(value.Index(i)))
	}
	return list
}

func scalar(value any) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)} }

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(value, "\uFFFD")}
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, scalar(key), value)
}
