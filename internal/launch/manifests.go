package launch

import (
	_ "embed"
	"strings"
	"text/template"
)

// Cluster is where and how the pods run. An empty context or namespace is kubectl's own.
type Cluster struct {
	Context, Namespace string
	Image, CPU, Memory string
	Limits             bool // equal to the requests

	// Deadline is how many seconds the Job lasts unless its workers start.
	Deadline int
}

//go:embed manifests.yaml
var manifestText string

var manifests = template.Must(template.New("").Funcs(template.FuncMap{
	"indent": strings.NewReplacer("\n", "\n    ").Replace,
}).Parse(manifestText))

func objectName(id string) string { return "seckill-" + id }

// Manifests returns the Secret and the Job, as YAML. The ticket is JSON.
func (c Cluster) Manifests(id string, workers int, ticket string) (secret, job string) {
	render := func(name string) string {
		var text strings.Builder
		if err := manifests.ExecuteTemplate(&text, name, struct {
			Cluster
			Name, Variable, Ticket string
			Workers                int
		}{c, objectName(id), TicketVariable, ticket, workers}); err != nil {
			panic(err) // the template is part of the binary
		}
		return text.String()
	}
	return render("secret"), render("job")
}
