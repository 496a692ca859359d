#include "platform.h"

#include "model/installation.h"

#include <string.h>

const char *on_the_host(const struct machine *m)
{
    return m->in_container ? "On the host: " : "";
}

const char *install_command(const struct machine *m, const char *packages)
{
    const char *install = distribution_of(m)->install;
    return text_format("%s %s", install ? install : "Install", packages);
}

void advise_other_cloud_host(struct finding *f)
{
    finding_fix(f, "Drain the instance, then stop it and start it again, which moves it to another "
                   "host and erases its local disks. If it recurs, tell the provider.");
}

void advise_renewing_cdi(struct finding *f)
{
    finding_fix(f, "If the GPU comes by CDI, renew the host's spec, where /var/run/cdi overrides "
                   "/etc/cdi:");
    finding_fix(f, "sudo nvidia-ctk cdi generate --output=\"$(ls /var/run/cdi/nvidia.yaml "
                   "2>/dev/null || echo /etc/cdi/nvidia.yaml)\"");
}
