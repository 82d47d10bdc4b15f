// A pipeline that panics in its own code, on the SDK's in-process Prism runner.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
)

var rates = []int{3, 5}

func getRate(zone int) int {
	return rates[zone] // fails here
}

func init() {
	register.Function1x1(getRate)
}

func main() {
	flag.Parse()
	beam.Init()
	pipeline, scope := beam.NewPipelineWithRoot()
	beam.ParDo(scope, getRate, beam.Create(scope, 1, 7))
	if _, err := prism.Execute(context.Background(), pipeline); err != nil {
		log.Fatalf("Failed to execute job: %v", err)
	}
}
