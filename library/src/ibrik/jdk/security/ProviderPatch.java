package ibrik.jdk.security;

import ibrik.patch.Add;
import ibrik.patch.OnConstants;
import ibrik.patch.OnUse;
import ibrik.patch.Original;
import ibrik.patch.Patch;
import ibrik.patch.Replace;
import ibrik.patch.Shadow;
import ibrik.security.Catalog;
import ibrik.vm.Build;
import java.security.Provider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A provider of the JDK has what {@link Catalog} has included. A program's own is the JDK's code. */
@Patch("java.security.Provider")
public abstract class ProviderPatch {
    @Add private boolean isBuiltIn;
    /** Only read at build time, and so not in the image. */
    @Add public List<ServicePatch> offered;
    @Add private ServicePatch included;

    @Shadow
    @OnConstants("ibrik/security/OwnServices.hear")
    ProviderPatch(String name, String version, String description) {}

    @Shadow
    @OnConstants("ibrik/security/OwnServices.hear")
    ProviderPatch(String name, double version, String description) {}

    @Add
    public static ProviderPatch of(Provider provider) {
        return (ProviderPatch) (Object) provider;
    }

    @Shadow
    private native void putPropertyStrings(ServicePatch service);

    @Original("putService")
    private native void putOwnService(ServicePatch service);

    @Replace
    protected void putService(ServicePatch service) {
        if (!Build.isInitializingPlatform()) {
            putOwnService(service);
            return;
        }
        if (!isBuiltIn) {
            isBuiltIn = true;
            offered = new ArrayList<>();
        }
        // Those two belong to the security manager and to logging in.
        if (!service.answersTo("Policy", null) && !service.answersTo("Configuration", null)) {
            offered.add(service.plainCopy());
        }
    }

    @Add
    public final void include(ServicePatch service, Catalog.Maker maker) {
        service.prepare(maker, included);
        included = service;
        putPropertyStrings(service);
    }

    @Original("getService")
    private native ServicePatch getOwnService(String type, String name);

    @Replace
    @OnUse("ibrik/security/Uses.service")
    public ServicePatch getService(String type, String name) {
        if (!isBuiltIn) {
            return getOwnService(type, name);
        }
        if (type == null || name == null) {
            throw new NullPointerException();
        }
        if (Build.isInitializingPlatform()) {
            Catalog.include(type, name);
        }
        ServicePatch service = included;
        while (service != null && !(service.getType().equals(type) && service.answersTo(type, name))) {
            service = service.next;
        }
        return service;
    }

    @Original("getServices")
    private native Set<ServicePatch> getOwnServices();

    @Replace
    @OnUse("ibrik/security/Uses.everything")
    public Set<ServicePatch> getServices() {
        if (!isBuiltIn) {
            return getOwnServices();
        }
        Set<ServicePatch> services = new LinkedHashSet<>();
        for (ServicePatch service = included; service != null; service = service.next) {
            services.add(service);
        }
        return Collections.unmodifiableSet(services);
    }

    @Shadow
    native ServicePatch getDefaultSecureRandomService();
}
