package inventory_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/driftscan/driftscan/internal/lookuptest"
)

// moto has no pages, and never says that a volume goes with its instance.
func TestVolumesAndAddressesOverSeveralPages(t *testing.T) {
	t.Parallel()
	const volume = `<item><volumeId>%s</volumeId><attachmentSet><item><deleteOnTermination>%t</deleteOnTermination></item></attachmentSet></item>`
	ec2 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.FormValue("Action") + r.FormValue("NextToken") {
		case "DescribeVolumes":
			fmt.Fprintf(w, `<DescribeVolumesResponse><volumeSet>`+volume+`</volumeSet><nextToken>2</nextToken></DescribeVolumesResponse>`, "vol-data", false)
		case "DescribeVolumes2":
			fmt.Fprintf(w, `<DescribeVolumesResponse><volumeSet>`+volume+`</volumeSet></DescribeVolumesResponse>`, "vol-root", true)
		case "DescribeAddresses":
			fmt.Fprint(w, `<DescribeAddressesResponse><addressesSet><item><publicIp>203.0.113.1</publicIp><allocationId>eipalloc-1</allocationId></item>
				<item><publicIp>203.0.113.2</publicIp><allocationId>eipalloc-2</allocationId></item></addressesSet></DescribeAddressesResponse>`)
		}
	}))
	defer ec2.Close()
	s := start(t, lookuptest.World{Rest: ec2.URL, Resources: existing("ec2:volume/vol-data", "ec2:volume/vol-root", "ec2:elastic-ip/eipalloc-1", "ec2:elastic-ip/eipalloc-2")})
	_, got, gaps := add(t, reportOf(stack(account, "net", record("AWS::EC2::EIP", "203.0.113.1", ""))), s.Config, nil)
	if want := []string{"ec2:elastic-ip/eipalloc-2", "ec2:volume/vol-data"}; !slices.Equal(got, want) || gaps != "" {
		t.Errorf("got %v and %q, want %v", got, gaps, want)
	}
}
