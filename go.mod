module github.com/urmock/urmock

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/google/btree v1.1.3
	github.com/ianlancetaylor/demangle v0.0.0-20260724033716-83e58baca724
	github.com/stretchr/testify v1.12.1
	github.com/x448/float16 v0.8.4
	pgregory.net/rapid v1.3.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect
