package live;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.LocalVariable;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.StringReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.ExceptionEvent;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequestManager;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Listens on the loopback interface, writes its address to a file, and prints what it sees of {@link Watched}. */
public final class Debugger {
    private final VirtualMachine vm;
    private final EventRequestManager requests;

    private Debugger(VirtualMachine vm) {
        this.vm = vm;
        requests = vm.eventRequestManager();
    }

    public static void main(String[] arguments) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(it -> it.name().equals("com.sun.jdi.SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> settings = connector.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        settings.get("port").setValue("0");
        String address = connector.startListening(settings);
        Path file = Path.of(arguments[0]), partial = file.resolveSibling("partial");
        Files.move(Files.writeString(partial, address.substring(address.lastIndexOf(':') + 1)), file);
        new Debugger(connector.accept(settings)).run();
    }

    private void run() throws Exception {
        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter("live.Watched");
        prepared.enable();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDeathEvent) {
                    return;
                } else if (event instanceof ClassPrepareEvent loaded) {
                    breakAt(loaded.referenceType(), "pause");
                } else if (event instanceof BreakpointEvent stop) {
                    stopped(stop.thread());
                } else if (event instanceof ExceptionEvent thrown) {
                    print(thrown.exception().type().name(), thrown.location(), thrown.catchLocation());
                }
            }
            events.resume();
        }
    }

    private void stopped(ThreadReference thread) throws Exception {
        StackFrame top = thread.frame(0), caller = thread.frame(1);
        if (!(top.getArgumentValues().get(0) instanceof StringReference request)) {
            print(top.location(), top.getArgumentValues(), caller.location());
            return;
        }
        switch (request.value()) {
            case "read" -> {
                for (LocalVariable local : caller.visibleVariables()) {
                    print(local.name(), caller.getValue(local));
                }
            }
            case "write" -> caller.setValue(caller.visibleVariableByName("live"), vm.mirrorOf(50.0));
            case "break" -> breakAt(caller.location().declaringType(), "inlined");
            case "catch" -> requests.createExceptionRequest(null, true, true).enable();
            case "ignore" -> requests.deleteEventRequests(requests.exceptionRequests());
            default -> print(caller.location());
        }
    }

    private void breakAt(ReferenceType type, String method) {
        requests.createBreakpointRequest(type.methodsByName(method).get(0).location()).enable();
    }

    private static void print(Object... values) {
        System.out.println(java.util.Arrays.toString(values));
    }
}
