module example.test/squares

go 1.26
