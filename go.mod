module github.com/urmock/urmock

go 1.26.0
