package data;

public class Numbers extends java.util.ListResourceBundle {
    protected Object[][] getContents() { return new Object[][] {{"one", 1}, {"two", 2}}; }
}
