// Sums quantities by product. One order is malformed: dfpeek run -- go run .
package main

import (
	"context"
	"flag"
	"log"
	"strconv"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/stats"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
)

func parseOrder(line string) (string, int, error) {
	fields := strings.Split(line, ",")
	quantity, err := strconv.Atoi(fields[1])
	return fields[0], quantity, err
}

func init() {
	register.Function1x3(parseOrder)
}

func main() {
	flag.Parse()
	beam.Init()
	pipeline, scope := beam.NewPipelineWithRoot()
	lines := beam.Create(scope.Scope("ReadOrders"), "tea,2", "coffee,1", "tea,5", "cocoa")
	orders := beam.ParDo(scope.Scope("ParseOrder"), parseOrder, lines)
	stats.SumPerKey(scope.Scope("SumByProduct"), orders)
	if err := beamx.Run(context.Background(), pipeline); err != nil {
		log.Fatalf("Failed to execute job: %v", err)
	}
}
