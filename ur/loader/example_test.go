package loader_test

import (
	"fmt"
	"log"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

// Hooks work in front of a real driver as they do in front of the simulator.
func Example() {
	library, err := loader.Open("libur_loader.so.0")
	if err != nil {
		log.Fatal(err)
	}
	m := urmock.Open(urmock.WithBackend(library.Backend))
	m.On.AdapterGet.After(func(p *ur.AdapterGetParams) error {
		fmt.Println("the driver has", p.Adapters)
		return nil
	})
	_, err = m.AdapterGet()
	fmt.Println(err, m.Close(), library.Close())
}
