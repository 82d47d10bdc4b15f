package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/coder"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/exec"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	fnpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/fnexecution_v1"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/protobuf/proto"
)

// recording is a raw directory: the pipeline, sample files, and what the SDK reads in them.
type recording struct {
	dir      string
	pipeline *pipepb.Pipeline
	coders   map[string]*coder.Coder // windowed, by PCollection id
	files    int
	expected bytes.Buffer
}

func newRecording(dir string, pipeline *beam.Pipeline) *recording {
	edges, nodes, err := pipeline.Build()
	check(err)
	environment := must(graphx.CreateEnvironment(context.Background(), graphx.URNEnvDocker, sdkImage))
	r := &recording{
		dir:      dir,
		pipeline: must(graphx.Marshal(edges, &graphx.Options{Environment: environment})),
		coders:   map[string]*coder.Coder{},
	}
	for _, node := range nodes {
		r.coders[fmt.Sprintf("n%d", node.ID())] = coder.NewW(node.Coder, node.WindowingStrategy().Fn.Coder())
	}
	r.writeProto("pipeline.pb", r.pipeline)
	return r
}

func (r *recording) write(name string, content []byte) {
	path := filepath.Join(r.dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, content, 0o644))
}

func (r *recording) writeProto(name string, message proto.Message) {
	r.write(name, must(proto.MarshalOptions{Deterministic: true}.Marshal(message)))
}

// add saves one response, and notes each element as the SDK's own decoder gives it.
func (r *recording) add(samples map[string]*fnpb.SampleDataResponse_ElementList) {
	file := fmt.Sprintf("%03d.pb", r.files)
	r.files++
	r.writeProto("coded/"+file, &fnpb.SampleDataResponse{ElementSamples: samples})
	for _, id := range slices.Sorted(maps.Keys(samples)) {
		decoder := exec.MakeElementDecoder(r.coders[id])
		for index, sample := range samples[id].Elements {
			record := describe(must(decoder.Decode(bytes.NewReader(sample.Element))))
			maps.Copy(record, object{"file": file, "pcollection_id": id, "index": index})
			check(json.NewEncoder(&r.expected).Encode(record))
		}
	}
}

func (r *recording) close() {
	r.write("expected.jsonl", r.expected.Bytes())
}

func sdkImage(context.Context) string {
	return "apache/beam_go_sdk:" + core.SdkVersion
}
