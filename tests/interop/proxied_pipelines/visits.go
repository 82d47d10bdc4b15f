// Windows, a side input, a GroupByKey, state and a dead letter. Each element is also appended, as
// the SDK sees it, to the JSON Lines file $OBSERVED_ELEMENTS. With $FAILING_USER, a step panics on
// that user.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/state"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"
)

type Visit struct {
	User    string
	Seconds int64
}

var rejectedLines = beam.NewCounter("visits", "rejected_lines")

func parseLine(ctx context.Context, line string, emit func(beam.EventTime, Visit), reject func(string)) {
	user, text, _ := strings.Cut(line, ",")
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		rejectedLines.Inc(ctx, 1)
		reject(line)
		return
	}
	emit(mtime.FromMilliseconds(seconds*1000), Visit{user, seconds})
}

func scoreVisit(visit Visit, bonus int64) (string, int64) {
	if visit.User == os.Getenv("FAILING_USER") {
		panic("user is blocked") // fails here
	}
	return visit.User, visit.Seconds + bonus
}

func sumScores(user string, next func(*int64) bool) (string, int64) {
	var total, score int64
	for next(&score) {
		total += score
	}
	return user, total
}

type numberFn struct{ Count state.Value[int] }

func (fn *numberFn) ProcessElement(provider state.Provider, user string, _ int64) (string, error) {
	count, _, err := fn.Count.Read(provider)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s#%d", user, count+1), fn.Count.Write(provider, count+1)
}

type observeFn struct{ Name string }

func (fn *observeFn) ProcessElement(w beam.Window, eventTime beam.EventTime, value beam.X) error {
	interval, _ := w.(window.IntervalWindow)
	file, err := os.OpenFile(os.Getenv("OBSERVED_ELEMENTS"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode([]any{fn.Name, value, eventTime, interval.End})
}

type observePairFn struct{ Name string }

func (fn *observePairFn) ProcessElement(w beam.Window, eventTime beam.EventTime, key string, value int64) error {
	return (&observeFn{fn.Name}).ProcessElement(w, eventTime, []any{key, value})
}

func init() {
	register.Function4x0(parseLine)
	register.Function2x2(scoreVisit)
	register.Function2x2(sumScores)
	register.DoFn3x2(&numberFn{})
	register.DoFn3x1(&observeFn{})
	register.DoFn4x1(&observePairFn{})
}

func main() {
	flag.Parse()
	beam.Init()
	pipeline, scope := beam.NewPipelineWithRoot()
	bonus := beam.Create(scope.Scope("Bonus"), int64(1000))
	lines := beam.Create(scope.Scope("Read"), "ada,10", "bob,20", "ada,30", "garbage", "ada,70")
	parsed, rejected := beam.ParDo2(scope.Scope("Parse"), parseLine, lines)
	windowed := beam.WindowInto(scope.Scope("Window"), window.NewFixedWindows(time.Minute), parsed)
	scores := beam.ParDo(scope.Scope("Score"), scoreVisit, windowed, beam.SideInput{Input: bonus})
	groups := beam.ParDo(scope.Scope("Sum"), sumScores, beam.GroupByKey(scope.Scope("Group"), scores))
	numbers := beam.ParDo(scope.Scope("Number"), &numberFn{state.MakeValueState[int]("count")}, scores)
	beam.ParDo0(scope.Scope("ObserveParsed"), &observeFn{"Parsed"}, parsed)
	beam.ParDo0(scope.Scope("ObserveRejected"), &observeFn{"Rejected"}, rejected)
	beam.ParDo0(scope.Scope("ObserveScores"), &observePairFn{"Scores"}, scores)
	beam.ParDo0(scope.Scope("ObserveGroups"), &observePairFn{"Groups"}, groups)
	beam.ParDo0(scope.Scope("ObserveNumbers"), &observeFn{"Numbers"}, numbers)
	if err := beamx.Run(context.Background(), pipeline); err != nil {
		log.Fatalf("Failed to execute job: %v", err)
	}
	fmt.Println("state: DONE")
}
